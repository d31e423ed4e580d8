// Renders the Markdown on standard input, with raw HTML allowed as on GitHub.
console.log(require("markdown-it")({ html: true }).render(require("node:fs").readFileSync(0, "utf8")));
