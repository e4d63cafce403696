import qs_codec

NAMES = {
    "allowDots": "allow_dots",
    "allowEmptyArrays": "allow_empty_lists",
    "ignoreQueryPrefix": "ignore_query_prefix",
    "interpretNumericEntities": "interpret_numeric_entities",
    "strictNullHandling": "strict_null_handling",
}


def decode(text, options):
    named = {NAMES.get(name, name): value for name, value in options.items()}
    if named.pop("charset", None) == "iso-8859-1":
        named["charset"] = qs_codec.Charset.LATIN1
    return qs_codec.decode(text, qs_codec.DecodeOptions(**named))


def encode(value):
    return qs_codec.encode(value)
