const jsonata = module.require("jsonata");

/** Through JSON, since a sequence is an array with fields. @param {string} expression @param {unknown} data */
exports.evaluate = async (expression, data) =>
  JSON.parse(JSON.stringify((await jsonata(expression).evaluate(data)) ?? null));
