#include "converter.hpp"

#include <keel/codec/numbers.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/json/spelling.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace tool::merging {
namespace {

template <type_code Code = type_code::i8>
bool write_number(binary_writer& out, const detail::any_number& number, type_code wanted) {
    if constexpr (Code != type_code::f64) {
        if (wanted != Code) {
            return write_number<type_code{static_cast<int>(Code) + 1}>(out, number, wanted);
        }
    }
    detail::number_of_code<Code> converted{};
    const bool fits = number.convert_to(converted);
    out.put(converted);
    return fits;
}

/// The number that `to` has for the name of that number in `from`.
std::optional<std::int64_t> renumbered(const saved_type& from, std::int64_t number,
                                       const saved_type& to) {
    const detail::saved_enumerator* const old = detail::find_saved_enumerator(from, number);
    const auto& names = to.definition->enumerators;
    const auto* const found =
        old == nullptr ? names.end()
                       : std::ranges::find(names, old->name, &detail::saved_enumerator::name);
    return found == names.end() ? std::nullopt : std::optional{found->value};
}

bool write_enum(binary_writer& out, const saved_type& from, std::string_view bytes,
                const saved_type& to) {
    const std::int64_t number = detail::message_cursor{detail::bytes_of(bytes)}.signed_varint();
    if (detail::find_saved_enumerator(from, number) != nullptr) {
        const std::optional<std::int64_t> now = renumbered(from, number, to);
        out.put_signed_varint(now.value_or(0));
        return now.has_value();
    }
    // It is several flags, or else a number that stands for itself.
    std::int64_t flags = 0;
    bool has_all = true;
    for (auto rest = static_cast<std::uint64_t>(number); rest != 0; rest &= rest - 1) {
        const auto bit = static_cast<std::int64_t>(rest & (~rest + 1));
        if (detail::find_saved_enumerator(from, bit) == nullptr) {
            out.put_signed_varint(number);
            return true;
        }
        const std::optional<std::int64_t> now = renumbered(from, bit, to);
        has_all = has_all && now.has_value();
        flags |= now.value_or(0);
    }
    out.put_signed_varint(flags);
    return has_all;
}

} // namespace

value converter::convert(const value& from, const saved_type* to, std::string& dropped) {
    dropped.clear();
    if (from.type == to) {
        return from;
    }
    binary_writer out;
    dropped_.clear();
    if (!write(out, *from.type, from.bytes, *to)) {
        return {};
    }
    dropped = dropped_;
    return {to, work_.keep(chars_of(out))};
}

value converter::convert_whole(const value& from, const saved_type* to) {
    std::string dropped;
    const value converted = convert(from, to, dropped);
    return dropped.empty() ? converted : value{};
}

three<value> converter::bring_together(three<value> versions) {
    const type_versions types = for_each_side([&](side each) { return versions[each].type; });
    const saved_type* const newest = newest_of(types);
    if (std::ranges::all_of(types, [&](auto* each) { return each == nullptr || each == newest; })) {
        return versions;
    }
    const saved_type* const joined = work_.joiner.join(types);
    three<std::string> dropped;
    for (const side each : all_sides) {
        const value converted =
            versions[each] ? convert(versions[each], joined, dropped[each]) : value{};
        if (converted && (dropped[each].empty() || dropped[each] == dropped[base])) {
            versions[each] = converted;
        }
    }
    return versions;
}

bool converter::write(binary_writer& out, const saved_type& from, std::string_view bytes,
                      const saved_type& to) {
    if (is_same_type(from, to)) {
        put_chars(out, bytes);
        return true;
    }
    if (detail::is_number(from.code) && detail::is_number(to.code)) {
        detail::binary_reader in{detail::input_of(bytes)};
        detail::any_number number;
        return detail::get_any_number(in, from.code, number) && write_number(out, number, to.code);
    }
    const detail::value_walker::level entered{work_.walker};
    if (from.code != to.code || !entered.fits()) {
        return false;
    }
    switch (to.code) {
    case type_code::enumeration:
        return write_enum(out, from, bytes, to);
    case type_code::record:
        return write_struct(out, from, bytes, to);
    case type_code::variant:
        return write_variant(out, from, bytes, to);
    case type_code::shared_array:
        return write_array(out, bytes, to);
    default:
        return write_parts(out, from, bytes, to);
    }
}

bool converter::write_struct(binary_writer& out, const saved_type& from, std::string_view bytes,
                             const saved_type& to) {
    const auto& olds = from.definition->fields;
    const detail::value_parts parts = work_.walker.split(from, bytes);
    std::vector<std::string_view> values(olds.size());
    for (std::size_t index = 0; index < parts.size(); ++index) {
        values[index] = parts[index].substr(olds[index].code == type_code::omissible ? 1 : 0);
    }
    std::size_t next = 0;
    for (const saved_type& field : to.definition->fields) {
        // Most fields keep their order, so the search starts after the last one found.
        std::size_t step = 0;
        while (step < olds.size() && olds[(next + step) % olds.size()].name != field.name) {
            ++step;
        }
        std::string_view found;
        if (step < olds.size()) {
            next = ((next + step) % olds.size()) + 1;
            found = std::exchange(values[next - 1], {});
        }
        if (field.code == type_code::omissible) {
            out.put(static_cast<std::uint8_t>(found.empty() ? 0 : 1));
        }
        if (found.empty() ? field.code != type_code::omissible
                          : !write(out, detail::value_type_of(olds[next - 1]), found,
                                   detail::value_type_of(field))) {
            return false;
        }
    }
    if (to.definition->fields.empty()) {
        out.put(std::uint8_t{0});
    }
    for (const std::string_view each : values) {
        dropped_ += each;
    }
    return true;
}

bool converter::write_variant(binary_writer& out, const saved_type& from, std::string_view bytes,
                              const saved_type& to) {
    const detail::value_parts parts = work_.walker.split(from, bytes);
    const detail::vector<std::string> labels = detail::alternative_keys(to);
    const auto index = static_cast<std::size_t>(
        std::ranges::find(labels, detail::alternative_keys(from)[parts.choice]) - labels.begin());
    out.put_varint(index);
    return index < labels.size() && parts.size() == 1 &&
           write(out, from.parts[parts.choice], parts[0], to.parts[index]);
}

bool converter::write_parts(binary_writer& out, const saved_type& from, std::string_view bytes,
                            const saved_type& to) {
    const detail::value_parts parts = work_.walker.split(from, bytes);
    if (to.code == type_code::array || to.code == type_code::tuple) {
        if (parts.size() != detail::fixed_count(to)) {
            return false;
        }
        put_chars(out, parts.size() == 0 ? bytes : "");
    } else {
        out.put_varint(to.code == type_code::map ? parts.size() / 2 : parts.size());
    }
    for (std::size_t index = 0; index < parts.size(); ++index) {
        if (!write(out, detail::type_of_part(from, index, 0), parts[index],
                   detail::type_of_part(to, index, 0))) {
            return false;
        }
    }
    return true;
}

bool converter::write_array(binary_writer& out, std::string_view mark, const saved_type& to) {
    if (mark[0] == '\0') {
        put_chars(out, mark);
        return true;
    }
    const array_contents& old = work_.array(workspace::array_number(mark));
    const saved_type* const list = work_.types.intern(list_type_of(to));
    const auto [entry, is_new] = arrays_.try_emplace({&old, list});
    converted_array& made = entry->second;
    if (is_new) {
        std::string outer = std::exchange(dropped_, {});
        binary_writer elements;
        binary_writer new_mark;
        if (write(elements, *old.elements.type, old.elements.bytes, *list)) {
            work_.put_array(new_mark, {list, chars_of(elements)})->is_shared |= old.is_shared;
        }
        // Arrays may mention each other many times over, so a hash stands for what one has lost.
        made = {std::string{chars_of(new_mark)},
                dropped_.empty() ? "" : std::to_string(detail::hash_text(dropped_))};
        dropped_ = std::move(outer);
    }
    dropped_ += made.dropped;
    put_chars(out, made.mark);
    return !made.mark.empty();
}

} // namespace tool::merging
