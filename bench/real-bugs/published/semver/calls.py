import semver


def inc(version, release):
    return semver.inc(version, release, False)


def range(text):
    return semver.valid_range(text, False)


def satisfies(version, text):
    return semver.satisfies(version, text, False)


def sort(versions):
    return semver.sort(versions, False)
