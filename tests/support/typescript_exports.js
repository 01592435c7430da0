// Usage: node typescript_exports.js TYPESCRIPT PROJECT PACKAGE < subpaths.json
// Prints what TypeScript's compiler finds at each subpath of PROJECT/node_modules/PACKAGE.
const fs = require("fs");
const path = require("path");
const [compiler, project, name] = process.argv.slice(2);
const ts = require(compiler);

const root = path.join(project, "node_modules", name);
const options = {
  module: ts.ModuleKind.Preserve,
  moduleResolution: ts.ModuleResolutionKind.Bundler,
  customConditions: ["node"],
  noLib: true,
  types: [],
};

function resolve(subpath, mode) {
  const specifier = name.replace(/^@types\//, "") + subpath.slice(1);
  const importer = path.join(project, "main.ts");
  const found = ts.resolveModuleName(specifier, importer, options, ts.sys, undefined, undefined, mode);
  const file = found.resolvedModule?.resolvedFileName;
  return file && /\.[cm]?tsx?$/.test(file) ? file : undefined;
}

const subpaths = JSON.parse(fs.readFileSync(0, "utf8"));
const files = subpaths.map((subpath) =>
  [ts.ModuleKind.ESNext, ts.ModuleKind.CommonJS].map((mode) => resolve(subpath, mode)));
const program = ts.createProgram(files.flat().filter(Boolean), options);
const checker = program.getTypeChecker();

const namesOf = (module) => module ? checker.getExportsOfModule(module).map((s) => s.name) : [];
const ambient = new Map(checker.getAmbientModules().map((m) => [m.name.slice(1, -1), m]));

function describe(subpath, file) {
  const module = checker.getSymbolAtLocation(program.getSourceFile(file));
  return {
    path: path.relative(root, file),
    names: namesOf(module ?? ambient.get(name + subpath.slice(1))),
  };
}

const result = { entries: {}, ambient: {} };
subpaths.forEach((subpath, i) => {
  const [imported, required] = files[i];
  if (imported || required)
    result.entries[subpath] = {
      import: describe(subpath, imported ?? required),
      require: describe(subpath, required ?? imported),
    };
});
for (const [moduleName, module] of ambient) result.ambient[moduleName] = namesOf(module);
process.stdout.write(JSON.stringify(result));
