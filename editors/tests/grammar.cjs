// Runs the TextMate grammar in VS Code's own tokeniser.
const assert = require("node:assert/strict");
const { readFileSync } = require("node:fs");
const path = require("node:path");
const oniguruma = require("vscode-oniguruma");
const textmate = require("vscode-textmate");

const read = (file) => readFileSync(path.join(__dirname, file), "utf8");

async function main() {
  await oniguruma.loadWASM(readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm")));
  const loadGrammar = async () => JSON.parse(read("../vscode/syntaxes/auth.tmLanguage.json"));
  const grammar = await new textmate.Registry({ onigLib: Promise.resolve(oniguruma), loadGrammar }).loadGrammar(
    "source.auth",
  );
  const kinds = (line) => {
    const tokens = grammar.tokenizeLine(line, textmate.INITIAL).tokens.filter((token) => token.scopes.length > 1);
    return tokens
      .map((token) => `${line.slice(token.startIndex, token.endIndex)}:${token.scopes.at(-1).split(".")[0]}`)
      .join(" ");
  };

  const keywords = read("../../grammar/src/name.rs")
    .match(/KEYWORDS[^=]*= \[([^\]]*)\]/)[1]
    .match(/\w+/g);
  assert.ok(keywords.length > 40);
  for (const word of keywords) {
    assert.match(kinds(word), /^\w+:(storage|keyword|support|constant)$/);
    for (const name of [`${word}-1`, `my-${word}`, `é${word}`, `${word}_`, `\`${word}\``]) {
      assert.equal(kinds(name), `${name}:variable`);
    }
  }
  assert.equal(kinds('import "a//b" // c'), 'import:storage "a//b":string // c:comment');
  assert.equal(kinds("stage eu-1 = f(t[2])"), "stage:storage eu-1:entity =:keyword f:entity t:variable 2:constant");
  assert.equal(kinds('table t from "t"'), 'table:storage t:variable from:keyword "t":string');
  assert.equal(kinds("{ u: member }"), "u:variable member:support");
  assert.equal(kinds("for u in a within b"), "for:keyword u:variable in:keyword a:variable within:keyword b:variable");
  assert.equal(kinds("table, for, within"), "table:variable for:variable within:variable");
  assert.equal(kinds("var x: bool"), "var:storage x:variable bool:support");
  assert.equal(
    kinds("routine action go then { g += a }"),
    "routine:storage action:storage go:entity then:keyword g:variable +=:keyword a:variable",
  );
  assert.equal(kinds("eventually { unopposed { a } }"), "eventually:keyword unopposed:keyword a:variable");
  assert.equal(
    kinds("var, action, then, eventually"),
    "var:variable action:variable then:variable eventually:variable",
  );
  assert.equal(kinds("cost cost = 2"), "cost:storage cost:variable =:keyword 2:constant");
  assert.equal(kinds("chance and absence == x"), "chance:variable and:keyword absence:variable ==:keyword x:variable");
  assert.equal(kinds("0..1_000 2.5"), "0:constant ..:keyword 1_000:constant 2.5:constant");
}

main();
