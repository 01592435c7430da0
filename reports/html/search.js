// Search, and the folding of long tables. The page is complete without it.
"use strict";

// Set before the body is parsed, so that folded rows are never laid out.
document.documentElement.classList.add("js");

/**
 * Things that are shown or hidden one by one: a table's rows, or a part's other lines.
 * @typedef {object} List
 * @property {Element[]} items
 * @property {string[]} [texts] made at the first search
 * @property {Element} [table]
 * @property {HTMLButtonElement} [more]
 * @property {number} most how many matches to show
 *
 * @typedef {object} Part
 * @property {Element} element
 * @property {string} heading
 * @property {List[]} lists
 */

document.addEventListener("DOMContentLoaded", () => {
  const FOLD = Number(document.body.dataset.fold);
  const MOST_OPENED = 12;
  const input = /** @type {HTMLInputElement} */ (document.getElementById("search"));
  const status = /** @type {HTMLElement} */ (document.getElementById("matches"));

  /** @param {number} count */
  const grouped = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

  /** @param {Element} item */
  function textOf(item) {
    const label = item.tagName === "DD" ? item.parentElement?.firstElementChild : null;
    const pieces = item.tagName === "TR" ? [...item.children] : [label, item];
    return pieces.map((piece) => piece?.textContent).join(" ").toLowerCase();
  }

  /**
   * The typed words that the part's heading does not already have.
   * @param {string} heading
   */
  const wordsBeyond = (heading) =>
    input.value.toLowerCase().split(/\s+/).filter((word) => !heading.includes(word));

  /**
   * @param {List} list
   * @param {number} found
   */
  function offerMore(list, found) {
    if (!list.more) return;
    list.more.hidden = found <= list.most;
    list.more.textContent = `${grouped(list.most)} of ${grouped(found)} rows. Show all`;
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
   * @param {HTMLElement} table
   * @param {string} heading
   */
  function tableList(table, heading) {
    /** @type {List} */
    const list = { items: [...table.querySelectorAll("tbody tr")], table, most: FOLD };
    if (list.items.length <= FOLD) return list;
    list.more = Object.assign(document.createElement("button"), { className: "more" });
    list.more.addEventListener("click", () => {
      list.most = Infinity;
      filter(list, wordsBeyond(heading));
      // The button is gone; keyboard users go on from the table.
      table.tabIndex = -1;
      table.focus({ preventScroll: true });
    });
    table.after(list.more);
    offerMore(list, list.items.length);
    return list;
  }

  /**
   * @param {Element} element
   * @returns {Part}
   */
  function partOf(element) {
    const heading = element.querySelector("h3, summary")?.textContent?.toLowerCase() ?? "";
    /** @type {NodeListOf<HTMLElement>} */
    const tables = element.querySelectorAll(".table");
    const lines = { items: [...element.querySelectorAll("p, pre, dd")], most: Infinity };
    return { element, heading, lists: [...[...tables].map((t) => tableList(t, heading)), lines] };
  }

  const chapters = [...document.querySelectorAll("section")].map((section) => ({
    section,
    link: document.querySelector(`nav a[href="#${section.id}"]`),
    parts: [...section.querySelectorAll(".part")].map(partOf),
  }));
  const allLists = chapters.flatMap(({ parts }) => parts).flatMap(({ lists }) => lists);

  /**
   * @param {Part[]} parts
   * @param {boolean} searching
   * @returns {number} how many items match
   */
  function filterParts(parts, searching) {
    let total = 0;
    let opened = 0;
    for (const { element, heading, lists } of parts) {
      const words = wordsBeyond(heading);
      let found = lists.reduce((sum, list) => sum + filter(list, words), 0);
      // A match in the heading shows the whole part, and counts once.
      if (!words.length) found = 1;
      total += found;
      element.classList.toggle("off", searching && found === 0);
      if (element instanceof HTMLDetailsElement) {
        element.open = searching && found > 0 && ++opened <= MOST_OPENED;
      }
    }
    return total;
  }

  function search() {
    const searching = input.value.trim() !== "";
    let total = 0;
    for (const { section, link, parts } of chapters) {
      const found = filterParts(parts, searching);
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
    for (const list of allLists) if (list.table) list.most = FOLD;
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
      input.focus();
      input.select();
    }
  });

  // Paper gets what the screen shows, and every finding. A cut table keeps the line that says so.
  window.addEventListener("beforeprint", () => {
    const rules = document.querySelector(".rules");
    rules?.setAttribute("open", "");
    for (const more of rules?.parentElement?.querySelectorAll("button") ?? []) more.click();
  });
});
