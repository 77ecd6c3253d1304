#pragma once

#include "portable/runner.hpp"

#include <keel/keel.hpp>
#if defined(HAS_JSON_AND_ZSTD)
#include <keel/json.hpp>
#include <keel/zstd.hpp>
#endif

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace portable {

/// An error ends the test.
inline void require_success(const keel::detail::outcome& outcome, place where = place::current()) {
    if (!outcome) {
        stop(outcome.error().message(), where);
    }
}

/// The value. An error ends the test.
template <class T>
T value_of(keel::result<T> outcome, place where = place::current()) {
    require_success(outcome, where);
    return std::move(*outcome);
}

template <class T>
bool fails_with(keel::errc code, const keel::result<T>& outcome) {
    return !outcome && outcome.error().code() == code;
}

inline std::string text_of(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Loads golden/<name>. Saving `value` must give that file byte for byte.
template <class T>
T reproduced(std::string_view name, const T& value, const keel::catalog& types = {},
             place where = place::current()) {
    const keel::byte_buffer saved = value_of(keel::to_bytes(types, value), where);
    return value_of(keel::from_bytes<T>(types, reproduced_bytes(name, saved, where)), where);
}

/// As `reproduced`, for golden/<stem>.keel, and for golden/<stem>.json if the build has the text
/// form. It returns what each file holds.
template <class T>
std::vector<T>
reproduced_forms(const std::string& stem, const T& value, const keel::catalog& types = {},
                 const keel::load_options& options = {}, place where = place::current()) {
    const keel::byte_buffer saved = value_of(keel::to_bytes(types, value), where);
    const std::vector<std::byte> binary = reproduced_bytes(stem + ".keel", saved, where);
    std::vector<T> loaded;
    loaded.push_back(value_of(keel::from_bytes<T>(types, binary, options), where));
#if defined(HAS_JSON_AND_ZSTD)
    keel::seed_ids(1);
    const std::string printed = value_of(keel::to_json(types, value), where);
    keel::seed_ids(std::nullopt);
    const std::string text =
        text_of(reproduced_bytes(stem + ".json", std::as_bytes(std::span{printed}), where));
    loaded.push_back(value_of(keel::from_json<T>(types, text, options), where));
#endif
    return loaded;
}

/// Loads golden/<name> as a T. The file was made from `value`, whose bytes may differ here.
template <class T, class Saved>
keel::result<T> only_read(std::string_view name, const Saved& value,
                          const keel::catalog& types = {}, place where = place::current()) {
    const keel::byte_buffer saved = value_of(keel::to_bytes(types, value), where);
    return keel::from_bytes<T>(types, golden_bytes(name, saved, where));
}

} // namespace portable
