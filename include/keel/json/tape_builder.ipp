#pragma once

#include <keel/json/tape_builder.hpp>

#include <keel/json/characters.hpp>
#include <keel/json/syntax_errors.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

bool tape_builder::store_unescaped() {
    const std::string_view contents{in.unescaped.data(), in.unescaped.size() - 1};
    tape.set_unescaped(contents);
    // RapidJSON 1.1.0 accepts the second half of a surrogate pair without the first.
    if (!is_utf8(contents)) {
        failure = lone_surrogate_error(tape.text(), in.string_offset());
    }
    in.unescaped.clear();
    return !failure;
}

bool tape_builder::has_equal_hashes(std::size_t first) {
    const std::uint64_t* const hashes = key_hashes_.data() + first;
    const std::size_t count = key_hashes_.size() - first;
    if (constexpr std::size_t few = 16; count <= few) {
        // A hash is compared with the earlier ones only if one of them has the same top six bits.
        std::uint64_t seen = 0;
        for (const std::uint64_t* each = hashes; each != hashes + count; ++each) {
            const std::uint64_t bit = std::uint64_t{1} << (*each >> 58U);
            if ((seen & bit) != 0 && std::find(hashes, each, *each) != each) {
                return true;
            }
            seen |= bit;
        }
        return false;
    }
    // A table with open addressing, in which zero is a free place. Keys that were chosen to collide
    // use up the steps, and are then sorted.
    const auto bits = static_cast<unsigned>(std::bit_width(count + (count / 2)));
    seen_hashes_.clear();
    seen_hashes_.resize(std::size_t{1} << bits);
    std::size_t steps_left = 8 * count;
    for (std::size_t index = 0; index < count; ++index) {
        const std::uint64_t hash = hashes[index] | 1U;
        auto place = static_cast<std::size_t>(hash >> (64 - bits));
        for (; seen_hashes_[place] != 0; place = (place + 1) & (seen_hashes_.size() - 1)) {
            if (seen_hashes_[place] == hash || --steps_left == 0) {
                return true;
            }
        }
        seen_hashes_[place] = hash;
    }
    return false;
}

bool tape_builder::refuse_repeated_keys(node object) {
    vector<std::pair<std::string_view, node>> keys;
    tape.for_each_item(object, [&](node each) {
        keys.emplace_back(tape.string(each), each);
        return true;
    });
    // Most keys differ in length, which is quicker to compare.
    std::sort(keys.begin(), keys.end(), [](const auto& one, const auto& other) {
        return one.first.size() != other.first.size() ? one.first.size() < other.first.size()
                                                      : one < other;
    });
    for (std::size_t index = 1; index < keys.size(); ++index) {
        if (const auto& [name, key] = keys[index]; name == keys[index - 1].first) {
            return fail(errc::bad_text, tape.offset(key),
                        {"the key \"", name, "\" is there twice"});
        }
    }
    return true;
}

bool tape_builder::fail_depth() {
    return fail(errc::limit_exceeded, in.Tell() - bracket_length_,
                {"it is nested more than ", depth_limit_, " deep; raise limits.nesting"});
}

bool tape_builder::fail(errc code, std::size_t offset, text_parts reason) {
    failure = with_line(make_error(code, reason), tape.text(), offset);
    return false;
}

} // namespace keel::inline KEEL_ABI::detail
