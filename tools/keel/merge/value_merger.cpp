#include "value_merger.hpp"

#include "objects.hpp"

#include <keel/patch/image.hpp>

#include <algorithm>

namespace tool::merging {
namespace {

three<value> with_type(const saved_type& type, const three<std::string_view>& versions) {
    return for_each_side(
        [&](side each) { return versions[each].empty() ? value{} : value{&type, versions[each]}; });
}

} // namespace

value value_merger::merge(std::string place, const three<value>& versions, bool is_whole) {
    if (const std::optional<side> chosen = find_settled(versions)) {
        return versions[*chosen];
    }
    place_ = std::move(place);
    const three<value> alike = state_.convert.bring_together(versions);
    if (alike[ours] == alike[theirs]) {
        const saved_type* const newest =
            newest_of(for_each_side([&](side each) { return versions[each].type; }));
        return versions[newest == versions[theirs].type ? theirs : ours];
    }
    if (const std::optional<side> chosen = find_settled(alike)) {
        return keep_change(versions, alike, *chosen);
    }
    const saved_type* const type = alike[ours].type;
    if (is_whole || type == nullptr || !alike[theirs]) {
        return settle(versions);
    }
    if (type != alike[theirs].type || (alike[base] && type != alike[base].type)) {
        return settle(versions, "its type has changed");
    }
    return {type, merge(*type, for_each_side([&](side each) { return alike[each].bytes; }))};
}

value value_merger::keep_change(const three<value>& versions, const three<value>& alike,
                                side branch) {
    const saved_type* const joined =
        work_.joiner.join(for_each_side([&](side each) { return versions[each].type; }));
    std::string dropped;
    if (!versions[branch] || !state_.convert.convert(versions[branch], joined, dropped) ||
        dropped.empty()) {
        return versions[branch];
    }
    return alike[branch].type == joined
               ? alike[branch]
               : settle(versions, "one side has removed a field of its struct");
}

bool value_merger::are_equal(const value& one, const value& other) {
    if (!one || !other || one.type == other.type) {
        return one == other;
    }
    const three<value> alike = state_.convert.bring_together({value{}, one, other});
    return alike[ours] == alike[theirs];
}

std::optional<side> value_merger::find_settled(const three<value>& versions) {
    const value& winning = versions[state_.winner];
    const value& losing = versions[state_.loser];
    if (losing == winning || losing == versions[base]) {
        return state_.winner;
    }
    if (winning == versions[base] && !mentions_held(winning) && !mentions_held(losing)) {
        return state_.loser;
    }
    return std::nullopt;
}

bool value_merger::is_held(object_id target, bool is_owning) const noexcept {
    return target != 0 &&
           (state_.is_held(target, is_owning) || (!is_owning && target == ignored_parent));
}

bool value_merger::mentions_held(const value& whole) {
    bool is_found = false;
    if (whole && !state_.held.empty()) {
        work_.for_each_handle(*whole.type, whole.bytes, [&](object_id target, bool is_owning) {
            is_found = is_found || is_held(target, is_owning);
        });
    }
    return is_found;
}

value value_merger::settle(const three<value>& versions, std::string_view reason) {
    // If the winner has not changed it, it mentions a held object, whose clash is known already.
    if (versions[state_.winner] != versions[base]) {
        const auto change_of = [&](side branch) {
            const value& own = versions[branch];
            return own ? "has " + state_.text.text(*own.type, own.bytes) : "removes it";
        };
        const value& old = versions[base];
        state_.clashes.add(
            place_,
            concatenate({reason, reason.empty() ? "" : "; ", "ours ", change_of(ours), ", theirs ",
                         change_of(theirs),
                         old ? " (it was " + state_.text.text(*old.type, old.bytes) + ")" : ""}));
    }
    add_mentions(work_, versions[state_.winner], state_.contested);
    return versions[state_.winner];
}

std::string_view value_merger::settle(const saved_type& type, const part& versions,
                                      std::string_view reason) {
    return settle(with_type(type, versions), reason).bytes;
}

std::string_view value_merger::merge(const saved_type& type, const part& versions) {
    if (const std::optional<side> chosen = find_settled(with_type(type, versions))) {
        return versions[*chosen];
    }
    const detail::value_walker::level entered{work_.walker};
    if (versions[ours].empty() || versions[theirs].empty() || !entered.fits()) {
        return settle(type, versions);
    }
    switch (type.code) {
    case type_code::weak:
        return merge_weak(type, versions);
    case type_code::record:
    case type_code::tuple:
    case type_code::array:
        return merge_fixed(type, versions);
    case type_code::optional:
    case type_code::variant:
        return merge_choice(type, versions);
    case type_code::shared_array:
        return merge_shared(type, versions);
    case type_code::map:
        return merge_map(type, versions);
    case type_code::list:
        return merge_list(type, versions);
    default:
        return settle(type, versions);
    }
}

std::string_view value_merger::merge_part(const saved_type& whole, std::size_t index,
                                          std::string_view key, const saved_type& type,
                                          const part& versions) {
    if (const std::optional<side> chosen = find_settled(with_type(type, versions))) {
        return versions[*chosen];
    }
    const step entered{*this, whole, index, key};
    return merge(type, versions);
}

value_merger::part_lists value_merger::split(const saved_type& type, const part& versions) {
    return for_each_side([&](side each) {
        return versions[each].empty() ? detail::value_parts{}
                                      : work_.walker.split(type, versions[each]);
    });
}

std::string_view value_merger::merge_weak(const saved_type& type, const part& versions) {
    // A handle that is empty only because its object was deleted has not been edited.
    const object_id old = versions[base].empty() ? 0 : detail::number_in(versions[base]);
    for (const side branch : branches) {
        if (old != 0 && detail::number_in(versions[branch]) == 0 &&
            state_.has_deleted(branch, old)) {
            return versions[opposite(branch)];
        }
    }
    return settle(type, versions);
}

std::string_view value_merger::merge_fixed(const saved_type& type, const part& versions) {
    const part_lists parts = split(type, versions);
    binary_writer out;
    for (std::size_t index = 0; index < detail::fixed_count(type); ++index) {
        const saved_type& inner = detail::type_of_part(type, index, 0);
        const bool is_omissible = inner.code == type_code::omissible;
        const part values = for_each_side([&](side each) {
            return index < parts[each].size() ? parts[each][index].substr(is_omissible ? 1 : 0)
                                              : std::string_view{};
        });
        const std::string_view merged =
            merge_part(type, index, {}, detail::value_type_of(inner), values);
        if (is_omissible) {
            out.put(static_cast<std::uint8_t>(merged.empty() ? 0 : 1));
        }
        put_chars(out, merged);
    }
    return work_.keep(chars_of(out));
}

std::string_view value_merger::merge_choice(const saved_type& type, const part& versions) {
    const part_lists parts = split(type, versions);
    const std::size_t choice = parts[ours].choice;
    const auto inside = [&](side each) {
        return parts[each].size() == 1 && parts[each].choice == choice ? parts[each][0]
                                                                       : std::string_view{};
    };
    if (inside(ours).empty() || inside(theirs).empty()) {
        return settle(type, versions);
    }
    binary_writer out;
    out.put_varint(type.code == type_code::variant ? choice : 1);
    put_chars(out, merge_part(type, choice, {}, type.parts[choice], for_each_side(inside)));
    return work_.keep(chars_of(out));
}

std::string_view value_merger::merge_shared(const saved_type& type, const part& versions) {
    const saved_type* const list = work_.types.intern(list_type_of(type));
    const auto known = arrays_.find({list, versions});
    if (known != arrays_.end()) {
        return known->second;
    }
    const part elements = for_each_side([&](side each) {
        return versions[each].empty() ? versions[each] : work_.elements_of(versions[each]);
    });
    // A pointer must not get two values. Its bytes are also those of an optional.
    saved_type like = *list;
    like.code = work_.may_be_pointer(list) ? type_code::optional : type_code::list;
    const std::string_view merged = merge(*work_.types.intern(like), elements);
    binary_writer out;
    if (array_contents* const made = work_.put_array(out, {list, merged})) {
        for (const side branch : branches) {
            made->is_shared = made->is_shared ||
                              (versions[branch][0] != '\0' &&
                               work_.array(workspace::array_number(versions[branch])).is_shared);
        }
    }
    return arrays_[{list, versions}] = work_.keep(chars_of(out));
}

} // namespace tool::merging
