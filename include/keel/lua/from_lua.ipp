#pragma once

#include <keel/lua/from_lua.hpp>

#include <keel/catalog/member_info.hpp>
#include <keel/core/nearest.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/lua/places.hpp>
#include <keel/lua/stack.hpp>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI::lua::detail {

/// Does the work of `shape_for`.
class table_shaper {
public:
    table_shaper(const binding& home, std::size_t count) noexcept
        : home_(home), steps_left_(1024 + (64 * count)) {}

    inline result<value> shape(const script_value& given, const data_type& wanted);

private:
    using kind = cursor::kind;

    inline result<value> shape_table(const script_value& table, const data_type& wanted,
                                     const type_details& details);
    inline result<value> by_position(const script_value& table, const type_details& details);
    inline result<value> by_name(const script_value& table, const data_type& wanted,
                                 const type_details& details);
    inline result<value> as_set(const script_value& table, const data_type& element);
    inline result<value> as_map(const script_value& table, const data_type& key,
                                const data_type& item);
    inline result<value> as_variant(const script_value& table, const data_type& variant);
    inline static result<value> as_flags(const script_value& table);
    inline static result<value> as_link(const script_value& given);

    /// How well a table that converts to this type suits it. More is better.
    inline static int suitability(const script_value& table, const type_details& details);

    static bool has_names(const script_value& table) noexcept {
        return !table.keys.empty() && table.keys[0].plain.is<std::string>();
    }

    /// Whether all its values are `true`, as in `{gold = true}`.
    static bool is_set_of_keys(const script_value& table) noexcept {
        for (const script_value& each : table.items) {
            if (!each.plain.is<bool>() || !*each.plain.get_if<bool>()) {
                return false;
            }
        }
        return true;
    }

    result<value> shape_key(const script_value& table, std::size_t index, const data_type& type) {
        return table.keys.empty() ? value{static_cast<std::int64_t>(index) + 1}
                                  : shape(table.keys[index], type);
    }

    const binding& home_;
    /// A variant tries each alternative, and they may have variants inside. This bounds the time.
    std::size_t steps_left_;
};

result<value> table_shaper::shape(const script_value& given, const data_type& wanted) {
    if (steps_left_ == 0) {
        return failure(errc::limit_exceeded, {"the table fits its variants in too many ways"});
    }
    --steps_left_;
    if (given.part) {
        return copy_of_part(*given.part);
    }
    const type_details details = details_of(wanted);
    if (details.what == kind::optional && !details.holds_anything &&
        (given.is_table || given.plain.has_value())) {
        return shape(given, details.saved_as.parts()[0]);
    }
    if (details.is_link) {
        return as_link(given);
    }
    if (given.is_table) {
        return shape_table(given, wanted, details);
    }
    // In Lua an integer is as good as a float, and so may be rounded as one.
    const auto* const whole = given.plain.get_if<std::int64_t>();
    return whole != nullptr && details.what == kind::real ? value{static_cast<double>(*whole)}
                                                          : given.plain;
}

result<value> table_shaper::shape_table(const script_value& table, const data_type& wanted,
                                        const type_details& details) {
    if (!wanted || details.holds_anything) {
        return table.keys.empty() ? by_position(table, {}) : as_map(table, {}, {});
    }
    const std::vector<data_type> parts = details.saved_as.parts();
    switch (details.what) {
    case kind::record:
        return table.items.empty() || has_names(table) ? by_name(table, wanted, details)
                                                       : by_position(table, details);
    case kind::map:
        if (!details.has_unique_keys && table.keys.empty()) {
            return by_position(table, details);
        }
        return as_map(table, parts[0], parts[1]);
    case kind::list:
    case kind::tuple:
        return details.has_keys && is_set_of_keys(table) && !parts[0].is<bool>()
                   ? as_set(table, parts[0])
                   : by_position(table, details);
    case kind::variant:
        return as_variant(table, details.saved_as);
    default:
        return details.has_flags
                   ? as_flags(table)
                   : failure(errc::wrong_type, {"a table does not convert to ", wanted.name()});
    }
}

result<value> table_shaper::by_position(const script_value& table, const type_details& details) {
    // A nil in a list leaves a hole, but `{[1e9] = 0}` must not make a list of that length.
    const auto longest = static_cast<std::int64_t>((2 * table.items.size()) + 1024);
    std::vector<const script_value*> ordered(table.keys.empty() ? table.items.size() : 0);
    for (std::size_t index = 0; index < table.items.size(); ++index) {
        const auto next = static_cast<std::int64_t>(index) + 1;
        const auto* const key =
            table.keys.empty() ? &next : table.keys[index].plain.get_if<std::int64_t>();
        if (key == nullptr || *key < 1 || *key > longest) {
            return failure(errc::wrong_type, {details.saved_as.name(),
                                              " takes a table whose keys are 1, 2, 3 and so on"});
        }
        const auto position = static_cast<std::size_t>(*key);
        ordered.resize(position > ordered.size() ? position : ordered.size());
        ordered[position - 1] = &table.items[index];
    }
    std::vector<data_type> types = details.saved_as.parts();
    if (details.what == kind::record) {
        for (const member_info& field : members_of(details.saved_as)) {
            types.push_back(field.type);
        }
    }
    compound items;
    items.reserve(ordered.size());
    for (const script_value* const each : ordered) {
        const std::size_t position = details.what == kind::list ? 0 : items.size();
        result<value> item = value{};
        if (each != nullptr && details.what == kind::map) {
            // An entry of a multimap is a pair, whose parts are those of the map.
            item = by_position(*each,
                               {.what = kind::tuple, .saved_as = details.saved_as, .length = 2});
        } else if (each != nullptr) {
            item = shape(*each, position < types.size() ? types[position] : data_type{});
        }
        if (!item) {
            return item;
        }
        items.push_back(std::move(*item));
    }
    // A table cannot end with nil, so the last parts of a tuple may be left out if they take that.
    while (items.size() < details.length.value_or(0) &&
           convert_to({}, types[details.what == kind::list ? 0 : items.size()])) {
        items.emplace_back();
    }
    return value{std::move(items)};
}

result<value> table_shaper::by_name(const script_value& table, const data_type& wanted,
                                    const type_details& details) {
    std::vector<member_info> fields = members_of(details.saved_as);
    std::erase_if(fields, [](const member_info& each) { return each.is_transient; });
    result<compound> items = compound(fields.size());
    if (table.items.size() < fields.size()) {
        if (table.inherits) {
            return failure(errc::bad_value,
                           {"a table whose metatable has __index must hold every field of ",
                            wanted.name(), " itself, since inherited values are not read"});
        }
        items = default_of(wanted, home_.access).and_then([this](const value& usual) {
            return convert_to(usual, data_type_of<compound>(), home_.access)
                .transform([](const value& apart) { return *apart.get_if<compound>(); });
        });
    }
    for (std::size_t index = 0; items && index < table.items.size(); ++index) {
        const auto* const name = table.keys[index].plain.get_if<std::string>();
        if (name == nullptr) {
            return failure(errc::wrong_type, {"a table for a ", wanted.name(),
                                              " has either names or positions, and not both"});
        }
        std::size_t position = 0;
        while (position < fields.size() && fields[position].name != *name) {
            ++position;
        }
        if (position == fields.size()) {
            nearest_name nearest{*name};
            for (const member_info& each : fields) {
                nearest.offer(each.name);
            }
            return failure(errc::unknown_name,
                           {wanted.name(), " has no saved field ", *name, nearest.hint()});
        }
        result<value> item = shape(table.items[index], fields[position].type);
        if (!item) {
            return item;
        }
        (*items)[position] = std::move(*item);
    }
    return items ? result<value>{value{std::move(*items)}} : items.error();
}

result<value> table_shaper::as_set(const script_value& table, const data_type& element) {
    compound keys;
    for (std::size_t index = 0; index < table.items.size(); ++index) {
        result<value> key = shape_key(table, index, element);
        if (!key) {
            return key;
        }
        keys.push_back(std::move(*key));
    }
    return value{std::move(keys)};
}

result<value> table_shaper::as_map(const script_value& table, const data_type& key,
                                   const data_type& item) {
    compound pairs;
    for (std::size_t index = 0; index < table.items.size(); ++index) {
        result<value> first = shape_key(table, index, key);
        result<value> second = first ? shape(table.items[index], item) : first;
        if (!second) {
            return second;
        }
        pairs.emplace_back(compound{std::move(*first), std::move(*second)});
    }
    return value{std::move(pairs)};
}

int table_shaper::suitability(const script_value& table, const type_details& details) {
    if (details.what != kind::record) {
        return details.what == kind::map ? 2 : 4;
    }
    if (!has_names(table)) {
        return table.items.empty() ? 1 : 3;
    }
    std::size_t saved = 0;
    for (const member_info& each : members_of(details.saved_as)) {
        saved += each.is_transient ? 0 : 1;
    }
    return saved == table.items.size() ? 6 : 5;
}

result<value> table_shaper::as_variant(const script_value& table, const data_type& variant) {
    value best;
    int best_fit = 0;
    data_type rival;
    std::string reasons;
    for (const data_type& each : variant.parts()) {
        const result<value> made = shape(table, each).and_then([&](const value& shaped) {
            return convert_to(shaped, each, home_.access);
        });
        if (!made && made.error().code() == errc::limit_exceeded) {
            return made;
        }
        const int fit = made ? suitability(table, details_of(each)) : 0;
        if (!made) {
            reasons += "; " + made.error().reason().substr(0, 200);
        } else if (fit > best_fit) {
            best = *made;
            best_fit = fit;
            rival = {};
        } else if (fit == best_fit) {
            rival = each;
        }
    }
    if (best_fit == 0) {
        return failure(errc::wrong_type, {"the table fits no alternative", reasons});
    }
    if (rival) {
        return failure(errc::wrong_type, {"this table could be a ", best.type().name(), " or a ",
                                          rival.name(), "; use choose, and then set its fields"});
    }
    return best;
}

result<value> table_shaper::as_flags(const script_value& table) {
    std::string names;
    for (const script_value& each : table.items) {
        const auto* const name = each.plain.get_if<std::string>();
        if (name == nullptr) {
            return failure(errc::wrong_type, {"a table of flags is a list of their names"});
        }
        names += (names.empty() ? "" : " | ") + *name;
    }
    return names.empty() ? value{0} : value{std::move(names)};
}

result<value> table_shaper::as_link(const script_value& given) {
    if (given.is_table || (given.plain.has_value() && !given.plain.is<std::string>())) {
        return failure(errc::wrong_type,
                       {"a link takes nil or an address, such as \"cellar.keel:door\""});
    }
    return given.plain.has_value() ? given.plain : value{std::string{}};
}

result<value> shape_for(const binding& home, const script_value& given, const data_type& wanted,
                        std::size_t count) {
    return table_shaper{home, count}.shape(given, wanted);
}

result<value> value_at(frame& here, int index, const data_type& wanted) {
    std::size_t count = 0;
    const result<script_value> copy = copy_from_stack(here, index, count);
    return copy ? shape_for(here.home, *copy, wanted, count) : copy.error();
}

result<value> exact_value_at(frame& here, int index, const data_type& wanted) {
    return value_at(here, index, wanted).and_then([&](const value& shaped) {
        return convert_to(shaped, wanted, here.home.access);
    });
}

} // namespace keel::inline KEEL_ABI::lua::detail
