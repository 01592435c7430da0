// Usage: node typescript_reach.js TYPESCRIPT FOLDER
// Parses each script under FOLDER in full, and prints for each the plainest things that it uses.
const fs = require("fs");
const path = require("path");
const [compiler, folder] = process.argv.slice(2);
const ts = require(compiler);

const named = (node, name) => ts.isIdentifier(node) && node.text === name;
const isEnv = (node) => ts.isPropertyAccessExpression(node) &&
  named(node.expression, "process") && node.name.text === "env";
const isAssigned = (node, parent) => ts.isBinaryExpression(parent) && parent.left === node &&
  parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
const isCalled = (node, parent) => ts.isCallExpression(parent) && parent.expression === node;

function read(file) {
  const found = { modules: new Set(), env: new Set(), eval: false };
  const pending = [[ts.createSourceFile(file, fs.readFileSync(file, "utf8"), ts.ScriptTarget.Latest)]];
  while (pending.length) {
    const [node, parent] = pending.pop();
    if (ts.isCallExpression(node)) {
      const loads = named(node.expression, "require") || node.expression.kind === ts.SyntaxKind.ImportKeyword;
      if (loads && node.arguments[0] && ts.isStringLiteralLike(node.arguments[0]))
        found.modules.add(node.arguments[0].text.replace(/^node:/, ""));
      found.eval ||= named(node.expression, "eval");
    }
    if (node.moduleSpecifier) found.modules.add(node.moduleSpecifier.text.replace(/^node:/, ""));
    if (ts.isPropertyAccessExpression(node) && isEnv(node.expression) &&
        !isAssigned(node, parent) && !isCalled(node, parent))
      found.env.add(node.name.text);
    ts.forEachChild(node, (child) => void pending.push([child, node]));
  }
  return { modules: [...found.modules], env: [...found.env], eval: found.eval };
}

const scripts = fs.readdirSync(folder, { recursive: true })
  .filter((name) => fs.statSync(path.join(folder, name)).isFile());
process.stdout.write(JSON.stringify(
  Object.fromEntries(scripts.map((name) => [name, read(path.join(folder, name))]))));
