// Checks the JSON on standard input against the schema in a package.
const fs = require("node:fs");

const schema = JSON.parse(fs.readFileSync(`node_modules/${process.argv[2]}`, "utf8"));
const Ajv = require(schema.$schema.includes("2020-12") ? "ajv/dist/2020" : "ajv");
const ajv = new Ajv({ strict: false, unicodeRegExp: false });
require("ajv-formats")(ajv);
require("node:assert").ok(ajv.validate(schema, JSON.parse(fs.readFileSync(0, "utf8"))), ajv.errorsText());
