// Lets browser.py drive Chromium: each line of input is [method, ...arguments], and gets one reply.
const readline = require("node:readline");
const { chromium } = require("playwright-core");

const OFFLINE = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-quic",
  "--disable-sync",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND",
];

async function main() {
  const browser = await chromium.launch({ executablePath: process.argv[2], args: OFFLINE });
  let page;
  let incidents;

  const own = {
    async open(url, options) {
      await page?.context().close();
      page = await browser.newPage(options);
      incidents = [];
      page.on("console", (message) => incidents.push(`console: ${message.text()}`));
      page.on("pageerror", (error) => incidents.push(`error: ${error.message}`));
      page.on("dialog", (dialog) => incidents.push(`dialog: ${dialog.message()}`));
      page.on("request", (sent) => sent.url() !== url && incidents.push(`request: ${sent.url()}`));
      await page.goto(url);
    },
    incidents: () => incidents,
    key: (name) => page.keyboard.press(name),
    visible: (selector) => page.locator(selector).filter({ visible: true }).allInnerTexts(),
    async download(selector, folder) {
      const [file] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
      await file.saveAs(`${folder}/${file.suggestedFilename()}`);
    },
  };

  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [method, ...values] = JSON.parse(line);
    try {
      const result = await (own[method] ? own[method](...values) : page[method](...values));
      console.log(JSON.stringify({ result: Buffer.isBuffer(result) ? null : result }));
    } catch (error) {
      console.log(JSON.stringify({ error: error.message }));
    }
  }
  await browser.close();
}

main();
