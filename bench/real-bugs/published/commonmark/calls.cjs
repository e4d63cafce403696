const { HtmlRenderer, Parser } = module.require("commonmark");

/** @param {string} text */
exports.render = (text) => new HtmlRenderer().render(new Parser().parse(text));
