// Search, and the folding of long tables. The page is complete without it.
"use strict";

// Set before the body is parsed, so that folded rows are never laid out.
document.documentElement.classList.add("js");

document.addEventListener("DOMContentLoaded", () => {
  const FOLD = Number(document.body.dataset.fold);
  const MOST_PRINTED = 500;
  const input = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const status = /** @type {HTMLElement} */ (document.getElementById("matches"));

  /**
   * Things that are shown or hidden one by one: a table's rows, or a section's other lines.
   * @typedef {object} List
   * @property {Element[]} items
   * @property {string[]} [texts] made at the first search
   * @property {Element} [table]
   * @property {HTMLButtonElement} [more]
   * @property {number} most how many matches to show
   */

  /** @param {number} count */
  const grouped = (count) => count.toLocaleString("en");

  /** @param {Element} item */
  function textOf(item) {
    const parts = item.matches("tr, div") ? [...item.children] : [item];
    return parts.map((part) => part.textContent).join(" ").toLowerCase();
  }

  /**
   * @param {List} list
   * @param {string[]} words
   * @returns {number} how many items hold every word
   */
  function filter(list, words) {
    const texts = words.length ? (list.texts ??= list.items.map(textOf)) : [];
    let found = 0;
    list.items.forEach((item, index) => {
      const matches = words.every((word) => texts[index].includes(word));
      item.classList.toggle("off", !matches || ++found > list.most);
    });
    list.table?.classList.toggle("off", words.length > 0 && found === 0);
    offerMore(list, found);
    return found;
  }

  /**
   * @param {List} list
   * @param {number} found
   */
  function offerMore(list, found) {
    if (!list.more) return;
    list.more.hidden = found <= list.most;
    list.more.textContent = `${grouped(list.most)} of ${grouped(found)} rows. Show all`;
  }

  const typed = () => input.value.toLowerCase().split(/\s+/).filter(Boolean);

  /**
   * @param {Element} table
   * @returns {List}
   */
  function tableList(table) {
    /** @type {List} */
    const list = { items: [...table.querySelectorAll("tbody tr")], table, most: FOLD };
    if (list.items.length <= FOLD) return list;
    list.more = Object.assign(document.createElement("button"), { className: "more" });
    list.more.addEventListener("click", () => {
      list.most = Infinity;
      filter(list, typed());
      // The button is gone; keyboard users go on from the table.
      table.setAttribute("tabindex", "-1");
      /** @type {HTMLElement} */ (table).focus({ preventScroll: true });
    });
    table.after(list.more);
    offerMore(list, list.items.length);
    return list;
  }

  const sections = [...document.querySelectorAll("section")].map((section) => ({
    section,
    link: document.querySelector(`nav a[href="#${section.id}"]`),
    /** @type {List[]} */
    lists: [
      ...[...section.querySelectorAll(".table")].map(tableList),
      {
        items: [...section.querySelectorAll(":scope > :is(p, pre), :scope > dl > div")],
        most: Infinity,
      },
    ],
  }));

  function search() {
    const words = typed();
    const searching = words.length > 0;
    let total = 0;
    for (const { section, link, lists } of sections) {
      const found = lists.reduce((sum, list) => sum + filter(list, words), 0);
      total += found;
      section.classList.toggle("off", searching && found === 0);
      link?.parentElement?.classList.toggle("off", searching && found === 0);
      link?.setAttribute("data-count", searching ? grouped(found) : "");
    }
    document.body.classList.toggle("searching", searching);
    status.textContent = searching ? `${grouped(total)} match${total === 1 ? "" : "es"}` : "";
  }

  /** @param {string} text */
  function searchFor(text) {
    input.value = text;
    for (const list of sections.flatMap(({ lists }) => lists)) if (list.table) list.most = FOLD;
    search();
    if (text) window.scrollTo(0, 0);
  }

  input.addEventListener("input", () => searchFor(input.value));

  document.querySelector(".map")?.addEventListener("click", (event) => {
    const tile = /** @type {Element} */ (event.target).closest("[data-path]");
    searchFor(tile?.getAttribute("data-path") ?? "");
    input.focus({ preventScroll: true });
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && input.value) {
      searchFor("");
    } else if (event.key === "/" && event.target !== input && !event.ctrlKey && !event.metaKey) {
      event.preventDefault();
      input.select();
    }
  });

  // Paper has no buttons. A table that is still cut keeps the line that says so.
  window.addEventListener("beforeprint", () => {
    for (const list of sections.flatMap(({ lists }) => lists)) {
      list.most = Math.max(list.most, MOST_PRINTED);
    }
    for (const details of document.querySelectorAll("details")) details.open = true;
    search();
  });
});
