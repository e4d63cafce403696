const semver = module.require("semver");

/** @param {string} version @param {string} release */
exports.inc = (version, release) => semver.inc(version, release, false);

/** @param {string} range */
exports.range = (range) => semver.validRange(range, false);

/** @param {string} version @param {string} range */
exports.satisfies = (version, range) => semver.satisfies(version, range, false);

/** @param {string[]} versions */
exports.sort = (versions) => semver.sort(versions, false);
