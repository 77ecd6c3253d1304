#pragma once

// This is the only file of keel that uses RapidJSON.

#include <keel/json/json_reader.hpp>

#include <keel/core/error.hpp>
#include <keel/core/text.hpp>
#include <keel/json/json_stream.hpp>
#include <keel/json/syntax_errors.hpp>
#include <keel/json/tape_builder.hpp>

#include <algorithm>
#include <cstdint>
#include <utility>

// RapidJSON 1.1.0 adds to a null pointer to learn that its stack is full, which would stop a
// program that is built with Clang's UBSan. Clang warns if the pragma covers nothing.
#if !defined(RAPIDJSON_READER_H_)
#if defined(__clang__)
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/reader.h>
#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

namespace rapidjson {

/// RapidJSON gives its own streams a faster way to skip spaces by specialising this too.
template <>
inline void SkipWhitespace(keel::detail::json_stream& is) {
    is.skip_spaces();
}

} // namespace rapidjson

namespace keel::inline KEEL_ABI::detail {

/// Explains RapidJSON's error. `stop` is the offset up to which it has read.
KEEL_COLD inline error explain_parse_result(const rapidjson::ParseResult& parsed,
                                            std::string_view text, std::size_t stop) {
    const std::size_t offset = parsed.IsError() ? parsed.Offset() : stop;
    const auto unexpected = [&](std::string_view fix) {
        return unexpected_token_error(fix, text, offset);
    };
    const auto mistake = [&](std::string_view cause, std::string_view fix) {
        return not_json(cause, fix, text, offset);
    };
    switch (parsed.Code()) {
    case rapidjson::kParseErrorObjectMissName:
        return unexpected("put a key in double quotes there, or a }");
    case rapidjson::kParseErrorObjectMissColon:
        return unexpected("put a colon after the key");
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket:
        return unexpected("put a comma or a } before it");
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket:
        return unexpected("put a comma or a ] before it");
    case rapidjson::kParseErrorNone:
    case rapidjson::kParseErrorDocumentRootNotSingular:
        return unexpected("only comments may follow the file's one value");
    case rapidjson::kParseErrorNumberTooBig:
        return mistake("a number is too large", R"(write "Infinity" if you mean that)");
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent:
        return mistake("a number lacks a digit", "write it as in 1.0 or 1e3");
    case rapidjson::kParseErrorStringMissQuotationMark:
        return unexpected("end the string with a double quote");
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid:
        return lone_surrogate_error(text, offset);
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringEscapeInvalid:
    case rapidjson::kParseErrorStringInvalidEncoding:
        // RapidJSON's versions differ in which of these a control character gives.
        return string_error(text, offset);
    case rapidjson::kParseErrorUnspecificSyntaxError:
        return unexpected("a comment is // to the end of the line, or is between /* and */");
    default:
        return missing_value_error(text, offset);
    }
}

/// Parses with RapidJSON's iterative reader, or with its recursive one.
template <bool IsIterative>
KEEL_NOINLINE result<json_tape> build_tape(std::string_view text, std::size_t depth_limit) {
    constexpr unsigned flags =
        rapidjson::kParseInsituFlag | rapidjson::kParseValidateEncodingFlag |
        rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseCommentsFlag |
        rapidjson::kParseTrailingCommasFlag |
        (IsIterative ? rapidjson::kParseIterativeFlag : rapidjson::kParseNoFlags);
    tape_builder builder{text, depth_limit, IsIterative};
    const rapidjson::ParseResult parsed = rapidjson::Reader{}.Parse<flags>(builder.in, builder);
    if (builder.failure) {
        return *builder.failure;
    }
    // RapidJSON stops at a zero byte without an error.
    if (parsed.IsError() || builder.in.Tell() != text.size()) {
        return explain_parse_result(parsed, text, builder.in.Tell());
    }
    builder.tape.has_annotations = builder.in.has_met_comment;
    return std::move(builder.tape);
}

result<json_tape> parse_json(std::string_view text, std::size_t depth_limit) {
    if (std::uint64_t{text.size()} >= json_tape::text_size_limit) {
        return make_error(errc::limit_exceeded, {"a text must be less than 1 TiB"});
    }
    // The recursive reader is faster, but it gets only as many levels as any stack has room for. If
    // it fails for any reason, the iterative one decides.
    constexpr std::size_t safe_depth = 64;
    if (result<json_tape> tape = build_tape<false>(text, (std::min)(depth_limit, safe_depth))) {
        return tape;
    }
    return build_tape<true>(text, depth_limit);
}

} // namespace keel::inline KEEL_ABI::detail
