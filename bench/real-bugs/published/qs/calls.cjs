const qs = module.require("qs");

/** @param {string} text @param {object} options */
exports.decode = (text, options) => qs.parse(text, options);

/** @param {object} value */
exports.encode = (value) => qs.stringify(value);
