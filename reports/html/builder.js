// Turns the form that builder.c writes into a test card. It runs and probes nothing.
"use strict";

/**
 * @typedef {object} Card
 * @property {string} host
 * @property {unknown} adapter
 * @property {{sha256: string}} artifact
 * @property {Record<string, any>} policy
 * @property {{id: string, expected: string, status: string}[]} tests
 *
 * @typedef {object} Templates
 * @property {Record<string, Card>} hosts
 * @property {{id: string, setting?: string, grant?: boolean}[]} tests
 */

document.addEventListener("DOMContentLoaded", () => {
  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

  /** @type {Templates} */
  const templates = JSON.parse(byId("templates").textContent ?? "");
  const form = byId("builder");
  const inputs = [...form.querySelectorAll("input")];
  const hosts = inputs.filter((input) => input.name === "host");
  const boxes = inputs.filter((input) => input.name === "test");
  const settings = [...form.querySelectorAll("select")];

  /**
   * The object that holds a dotted key, and the key's last part.
   * @param {Card["policy"]} policy
   * @param {string} key
   * @returns {[Card["policy"], string]}
   */
  function placeOf(policy, key) {
    const parts = key.split(".");
    const last = parts.pop() ?? "";
    const holder = parts.reduce((at, part) => (Object.hasOwn(at, part) ? at[part] : {}), policy);
    return [holder, last];
  }

  /**
   * @param {Card["policy"]} policy
   * @param {string} key
   */
  function valueOf(policy, key) {
    const [holder, last] = placeOf(policy, key);
    return String(holder[last]);
  }

  /**
   * @param {Templates["tests"][number]} test
   * @param {Card["policy"]} policy
   */
  function expectationOf(test, policy) {
    if (test.grant) return "allow";
    return test.setting ? valueOf(policy, test.setting) : "deny";
  }

  const chosenHost = () => hosts.find((host) => host.checked) ?? hosts[0];

  const chosenTemplate = () => Object.values(templates.hosts)[hosts.indexOf(chosenHost())];

  function makeCard() {
    const card = structuredClone(chosenTemplate());
    for (const setting of settings) {
      const [holder, last] = placeOf(card.policy, setting.name);
      holder[last] = setting.value;
    }
    const ticked = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
    card.tests = templates.tests
      .filter((test) => test.grant || ticked.has(test.id))
      .map((test) => ({ id: test.id, expected: expectationOf(test, card.policy), status: "planned" }));
    return card;
  }

  /**
   * ASCII only: the card holds the package's name, and will be pasted into terminals.
   * @param {Card} card
   */
  function textOf(card) {
    const escape = (/** @type {string} */ unit) =>
      `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return `${JSON.stringify(card, null, 2).replace(/[^\n -~]/g, escape)}\n`;
  }

  /** @param {Card} card */
  function commandFor(card) {
    // A saved report may have been edited, and this line goes to a shell.
    const digest = /^[0-9a-f]{64}$/.test(card.artifact.sha256) ? card.artifact.sha256 : "SHA256";
    return `assay-trial card.json --allow-execution ${digest} -o receipt.json`;
  }

  /** @param {Card} card */
  function cautionsFor(card) {
    const cautions = [
      !card.adapter &&
        "No adapter fits this archive, so a trial cannot launch it; name one with assay card --adapter.",
      card.host !== "linux" && "assay-trial runs only Linux cards, and infers nothing for this host.",
      card.policy.mode === "permissive" &&
        "A permissive run is policy-authoring evidence, and can never be contained.",
      card.tests.every((test) => test.expected === "allow") &&
        "This card forbids nothing, so its trial can never be contained.",
    ];
    return cautions.filter(Boolean).join(" ");
  }

  /** @param {Card} card */
  function markPermitted(card) {
    for (const box of boxes) {
      const test = templates.tests.find(({ id }) => id === box.value);
      const note = box.parentElement?.querySelector(".warn");
      if (!test || !note) continue;
      note.textContent = expectationOf(test, card.policy) === "allow" ? "the policy allows it" : "";
    }
  }

  function update() {
    const card = makeCard();
    const label = chosenHost().parentElement;
    const selected = boxes.filter((box) => box.checked).length;
    byId("route-host").textContent = label?.querySelector("b")?.textContent ?? "";
    byId("route-backend").textContent = `${label?.querySelector(".code")?.textContent}, not probed`;
    byId("route-tests").textContent = `${selected} of ${boxes.length} selected`;
    byId("caution").textContent = cautionsFor(card);
    byId("card").textContent = textOf(card);
    byId("command").textContent = commandFor(card);
    byId("copied").textContent = "";
    markPermitted(card);
  }

  /** @param {"card" | "command"} id */
  async function copy(id) {
    try {
      await navigator.clipboard.writeText(byId(id).textContent ?? "");
      byId("copied").textContent = `The ${id} is copied.`;
    } catch {
      window.getSelection()?.selectAllChildren(byId(id));
      byId("copied").textContent = `The browser would not copy, so the ${id} is selected for you.`;
    }
  }

  function download() {
    const file = new Blob([byId("card").textContent ?? ""], { type: "application/json" });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download: "card.json" }).click();
    URL.revokeObjectURL(href);
  }

  /** @param {boolean} checked */
  function tickAll(checked) {
    for (const box of boxes) box.checked = checked;
    update();
  }

  const { policy } = chosenTemplate();
  for (const setting of settings) setting.value = valueOf(policy, setting.name);
  form.addEventListener("change", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  byId("all").addEventListener("click", () => tickAll(true));
  byId("none").addEventListener("click", () => tickAll(false));
  byId("copy-card").addEventListener("click", () => copy("card"));
  byId("copy-command").addEventListener("click", () => copy("command"));
  byId("download").addEventListener("click", download);
  update();
});
