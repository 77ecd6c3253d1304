#pragma once

#include <keel/lua/classes.hpp>

#include <keel/core/nearest.hpp>
#include <keel/inspect/type_details.hpp>
#include <keel/lua/stack.hpp>
#include <keel/object/cast.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::lua::detail {

inline scalar scalar_of(const data_type& type) noexcept {
    if (type.is<float>() || type.is<double>()) {
        return type.is<float>() ? scalar::f32 : scalar::f64;
    }
    if (type.is<std::int32_t>() || type.is<std::int64_t>()) {
        return type.is<std::int32_t>() ? scalar::i32 : scalar::i64;
    }
    if (type.is<bool>()) {
        return scalar::boolean;
    }
    return type.is<std::string>() ? scalar::string : scalar::other;
}

/// Builds the members of one class.
struct member_binder {
    /// Fields that lie deeper in structs than this get no accessor. A cursor reaches them.
    static constexpr int most_nested = 3;

    const catalog& types;
    const type_info& owner;
    const access_options& options;

    [[nodiscard]] bound_member field(const member_info& info, const std::string& prefix,
                                     int depth) const {
        bound_member made{.name = std::string{info.name}, .type = scalar_of(info.type)};
        // A path would give these characters another meaning.
        if (info.name.find_first_of(".[]\" \t\r\n") != std::string_view::npos) {
            return made;
        }
        const std::string path = prefix + made.name;
        const type_details details = details_of(info.type);
        if (details.what == cursor::kind::record && depth < most_nested) {
            for (const member_info& inner : members_of(details.saved_as)) {
                made.fields.push_back(field(inner, path + ".", depth + 1));
            }
        } else if (details.what != cursor::kind::none && details.what < cursor::kind::list) {
            // Only a type with a codec can need the options, and they slow each use down.
            const result<accessor> found = details.saved_as == info.type && depth == 0
                                               ? accessor::find(types, owner, path)
                                               : accessor::find(types, owner, path, options);
            if (found) {
                made.shortcut = *found;
            }
        }
        return made;
    }

    [[nodiscard]] static bound_member port(const member_info& info) {
        bound_member made{.name = std::string{info.name},
                          .kind = info.kind,
                          .parameters = info.parameters,
                          .is_const = info.is_const};
        for (const data_type& each : info.parameters) {
            made.scalars.push_back(scalar_of(each));
        }
        return made;
    }
};

const class_record& class_records::of(const any_object& target, const catalog& types,
                                      const access_options& options) {
    if (revision_ != types.revision()) {
        revision_ = types.revision();
        current_.clear();
    }
    const type_info& type = type_of(target);
    const class_record*& known = current_[&type];
    if (known != nullptr) {
        return *known;
    }
    const class_info* const info = types.find(type);
    class_record made{std::string{info != nullptr ? info->name() : type.name()}, info != nullptr};
    if (info != nullptr) {
        const member_binder binder{types, type, options};
        const std::vector<member_info> listed = members_of(*info);
        for (const member_info& each : listed) {
            if (each.kind == member_kind::field) {
                made.members.push_back(binder.field(each, {}, 0));
            }
        }
        for (const member_info& each : listed) {
            if (each.kind != member_kind::field) {
                made.members.push_back(member_binder::port(each));
            }
        }
    }
    known = &all_.emplace_front(std::move(made));
    return *known;
}

error no_such_member(const class_record& record, std::string_view name) {
    if (!record.is_in_catalog) {
        return failure(errc::unregistered_class,
                       {"the class ", record.name, " is not in the catalog"});
    }
    nearest_name nearest{name};
    for (const bound_member& each : record.members) {
        nearest.offer(each.name);
    }
    return failure(errc::unknown_name, {record.name, " has no member ", name, nearest.hint()});
}

result<const class_info*> class_named(const catalog& types, std::string_view name) {
    if (const class_info* const found = types.find(name)) {
        return found;
    }
    nearest_name nearest{name};
    for (const class_info* const each : types.classes()) {
        nearest.offer(each->name());
    }
    return failure(errc::unregistered_class, {"there is no class ", name, nearest.hint()});
}

} // namespace keel::inline KEEL_ABI::lua::detail
