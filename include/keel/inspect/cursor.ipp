#pragma once

#include <keel/inspect/cursor.hpp>

#include <keel/codec/enum_text.hpp>
#include <keel/codec/shared_values.hpp>
#include <keel/core/hash.hpp>
#include <keel/format/attachments.hpp>
#include <keel/inspect/cursor_calls.hpp>
#include <keel/inspect/cursor_edits.hpp>
#include <keel/inspect/cursor_elements.hpp>
#include <keel/inspect/cursor_view.hpp>
#include <keel/object/link_state.hpp>

#include <array>
#include <cstdint>

namespace keel::inline KEEL_ABI {
namespace detail {

cursor::kind kind_of(type_code code) noexcept {
    using kind = cursor::kind;
    switch (code) {
    case type_code::opaque:
        return kind::none;
    case type_code::boolean:
        return kind::boolean;
    case type_code::f32:
    case type_code::f64:
        return kind::real;
    case type_code::string:
    case type_code::asset:
        return kind::string;
    case type_code::enumeration:
        return kind::enumerator;
    case type_code::ref:
        return kind::ref;
    case type_code::weak:
        return kind::weak;
    case type_code::map:
        return kind::map;
    case type_code::optional:
    case type_code::omissible:
        return kind::optional;
    case type_code::tuple:
        return kind::tuple;
    case type_code::variant:
        return kind::variant;
    case type_code::record:
        return kind::record;
    case type_code::object:
        return kind::object;
    default:
        return is_number(code) ? kind::integer : kind::list;
    }
}

inline result<cursor> cursor_from(result<cursor_path> path) {
    return path ? result<cursor>{cursor{std::move(*path)}} : path.error();
}

/// Lets a visitor of cursors visit paths.
struct with_cursor {
    element_visitor visit;

    void operator()(const cursor_path& element, const value& key) const {
        visit(cursor{element}, key);
    }
};

} // namespace detail

detail::cursor_path cursor::visited_path() const {
    return detail::extend_path(visited_->owner_path(), {.what = detail::cursor_step::to::field,
                                                        .name = std::string{name()}});
}

result<void> cursor::for_each_field(detail::function_ref<void(const cursor&)> visit) const {
    const kind found = what();
    const cursor whole = found == kind::ref || found == kind::weak ? target() : *this;
    std::size_t count = 0;
    result<void> status =
        follow_path(whole.path_, detail::cursor_use::read, nullptr,
                    [&](detail::cursor_view& view) -> result<void> {
                        if (view.code() != detail::type_code::object &&
                            view.code() != detail::type_code::record) {
                            return not_a(view, "struct or object");
                        }
                        detail::vector<detail::listed_field> fields;
                        if (const void* const address = view.fixed_fields(fields)) {
                            const auto path = [&] { return whole.path_; };
                            detail::field_lender lender{address, path};
                            for (const detail::listed_field& each : fields) {
                                visit(lender.lend(each));
                            }
                        } else {
                            count = view.size().value_or(0U);
                        }
                        return {};
                    });
    // An edit may move a struct that lies in a container or behind a getter, so these have paths.
    for (std::size_t index = 0; index < count; ++index) {
        visit(whole[index]);
    }
    return status;
}

result<void> cursor::for_each_element(std::size_t first, std::size_t count,
                                      detail::element_visitor visit) const {
    return visit_elements(own_path(), first, count, detail::with_cursor{visit});
}

result<void> cursor::for_each_element(const compound& keys, detail::element_visitor visit) const {
    return visit_entries(own_path(), keys, detail::with_cursor{visit});
}

cursor::operator bool() const {
    return path_.get() == nullptr
               ? visited_ != nullptr
               : detail::ask_view<bool>(path_, [](detail::cursor_view&) { return true; });
}

result<void> cursor::status() const {
    return follow_path(own_path(), detail::cursor_use::read, nullptr,
                       [](detail::cursor_view&) { return result<void>{}; });
}

bool cursor::operator==(const cursor& other) const {
    if (!*this || !other) {
        return !*this && !other;
    }
    using position = std::array<std::uintptr_t, 3>;
    const auto position_of = [](detail::cursor_view& found) { return found.position(); };
    const detail::cursor_path ours = own_path();
    const detail::cursor_path theirs = other.own_path();
    const auto here = detail::ask_view<position>(ours, position_of);
    return here != position{} ? here == detail::ask_view<position>(theirs, position_of)
                              : is_same_path(*ours.get(), *theirs.get());
}

cursor::kind cursor::what() const {
    if (visited_ != nullptr) {
        return detail::kind_of(detail::shown_code(*visited_->listed->type));
    }
    return detail::ask_view<kind>(
        path_, [](detail::cursor_view& found) { return detail::kind_of(found.code()); });
}

std::string cursor::type_name() const {
    auto text = detail::ask_view<std::string>(
        own_path(), [](detail::cursor_view& found) { return found.type_name(); });
    return text.empty() ? "nothing" : std::move(text);
}

data_type cursor::find_type() const {
    return detail::ask_view<data_type>(
        path_, [](detail::cursor_view& found) { return data_type{found.type()}; });
}

bool cursor::is_a(std::string_view class_name) const {
    return detail::ask_view<bool>(
        target().path_, [&](detail::cursor_view& found) { return found.is_a(class_name); });
}

std::string_view cursor::id() const {
    return detail::ask_view<std::string_view>(
        target().path_, [](detail::cursor_view& found) { return persistent_id(*found.object()); });
}

bool cursor::is_asset() const {
    return detail::ask_view<bool>(own_path(), [](detail::cursor_view& found) {
        return found.code() == detail::type_code::asset;
    });
}

bool cursor::is_link() const {
    return detail::ask_view<bool>(own_path(), [](detail::cursor_view& found) {
        return found.code() == detail::type_code::record && found.size().value_or(0U) == 1 &&
               found.name_at(0) == detail::link_field;
    });
}

bool cursor::has_keys() const {
    return detail::ask_view<bool>(own_path(),
                                  [](detail::cursor_view& found) { return found.has_keys(); });
}

bool cursor::has_unique_keys() const {
    return detail::ask_view<bool>(
        own_path(), [](detail::cursor_view& found) { return found.has_unique_keys(); });
}

bool cursor::can_own() const {
    return detail::ask_view<bool>(own_path(),
                                  [](detail::cursor_view& found) { return found.can_own(); });
}

bool cursor::is_read_only() const {
    return !detail::ask_view<bool>(
        own_path(), [](detail::cursor_view& found) { return found.check_writable().has_value(); });
}

bool cursor::can_resize() const {
    return detail::ask_view<bool>(own_path(), [](detail::cursor_view& found) {
        return found.is_resizable() && found.check_writable().has_value();
    });
}

std::vector<enumerator_info> cursor::enumerators() const {
    using list = std::vector<enumerator_info>;
    return detail::ask_view<list>(own_path(), [](detail::cursor_view& found) {
        return found.code() == detail::type_code::enumeration ? found.enumerators() : list{};
    });
}

bool cursor::has_flags() const {
    const detail::shape* const form = keel_shape(type());
    return form != nullptr && detail::has_flags(*form);
}

std::vector<std::string_view> cursor::alternatives() const {
    using list = std::vector<std::string_view>;
    return detail::ask_view<list>(own_path(), [](detail::cursor_view& found) {
        return found.code() == detail::type_code::variant ? found.alternatives() : list{};
    });
}

std::vector<std::string_view> cursor::classes() const {
    using list = std::vector<std::string_view>;
    return detail::ask_view<list>(own_path(), [](detail::cursor_view& found) {
        return is_handle(found.code()) ? found.classes() : list{};
    });
}

std::string_view cursor::find_name() const {
    return detail::ask_view<std::string_view>(
        path_, [](detail::cursor_view& found) { return found.name(); });
}

const detail::field_shape* cursor::find_field() const {
    if (visited_ != nullptr) {
        return visited_->listed->field;
    }
    return detail::ask_view<const detail::field_shape*>(
        path_, [](detail::cursor_view& found) { return found.field(); });
}

std::string_view cursor::comment() const {
    const detail::field_shape* const field = find_field();
    return field != nullptr ? field->notes.comment() : std::string_view{};
}

std::optional<number_range> cursor::range() const {
    const detail::field_shape* const field = find_field();
    if (field == nullptr || !field->notes.has_range) {
        return std::nullopt;
    }
    return field->notes.range;
}

bool cursor::is_transient() const {
    const detail::field_shape* const field = find_field();
    return field != nullptr && field->notes.is_transient;
}

std::vector<attribute_info> cursor::attributes() const {
    const detail::field_shape* const field = find_field();
    return field != nullptr ? detail::list_attributes(field->notes) : std::vector<attribute_info>{};
}

ref<any_object> cursor::owner() const {
    const detail::cursor_path end = own_path();
    detail::side_block* const block =
        end.get() != nullptr ? root_of_path(*end.get()).object.get() : nullptr;
    return detail::handles::wrap<ref<any_object>>(
        detail::object_ptr::adopt(block != nullptr ? block->lock() : nullptr));
}

std::string cursor::path() const {
    const detail::cursor_path end = own_path();
    return end.get() != nullptr ? path_text(*end.get()) : std::string{};
}

std::optional<std::size_t> cursor::index() const noexcept {
    using to = detail::cursor_step::to;
    for (const detail::cursor_node* node = path_.get(); node != nullptr && node->depth != 0;) {
        const auto& last = *static_cast<const detail::step_node*>(node);
        if (last.step.what != to::content && last.step.what != to::alternative) {
            return last.step.what == to::element ? std::optional{last.step.index} : std::nullopt;
        }
        node = last.parent.get();
    }
    return std::nullopt;
}

const catalog* cursor::types() const {
    const detail::cursor_path end = own_path();
    const detail::cursor_root* const root =
        end.get() != nullptr ? &root_of_path(*end.get()) : nullptr;
    return root != nullptr && root->types ? &**root->types : nullptr;
}

std::uint64_t cursor::identity() const {
    const detail::cursor_path end = own_path();
    return detail::ask_view<std::uint64_t>(end, [&](detail::cursor_view& found) -> std::uint64_t {
        if (found.code() == detail::type_code::object) {
            return reinterpret_cast<std::uintptr_t>(found.object());
        }
        std::array<std::uintptr_t, 3> start = found.position();
        std::string steps;
        if (start[0] == 0) {
            const detail::cursor_root& root = root_of_path(*end.get());
            start = {reinterpret_cast<std::uintptr_t>(root.object.get()),
                     reinterpret_cast<std::uintptr_t>(root.borrowed.address), end.get()->depth};
            steps = path_text(*end.get());
        }
        // An object's address is even.
        return detail::hash_name(
                   detail::concatenate({start[0], " ", start[1], " ", start[2], steps})) |
               1U;
    });
}

std::size_t cursor::size() const {
    return detail::ask_view<std::size_t>(
        own_path(), [](detail::cursor_view& found) { return found.size().value_or(0U); });
}

cursor cursor::operator[](std::size_t index) const {
    return cursor{path_to_index(own_path(), index)};
}

cursor cursor::operator[](std::string_view name) const {
    return cursor{path_to_name(own_path(), name)};
}

cursor cursor::at_key(const value& key) const {
    return cursor{path_to_entry(own_path(), key)};
}

cursor cursor::at_path(std::string_view path) const {
    return cursor{path_by_text(own_path(), path)};
}

cursor cursor::target() const {
    return cursor{path_to_target(own_path())};
}

std::string_view cursor::name_at(std::size_t index) const {
    return detail::ask_view<std::string_view>(own_path(), [&](detail::cursor_view& found) {
        const bool has_names = found.code() == detail::type_code::object ||
                               found.code() == detail::type_code::record ||
                               found.code() == detail::type_code::variant;
        return has_names && index < found.size().value_or(0U) ? found.name_at(index)
                                                              : std::string_view{};
    });
}

cursor cursor::key_at(std::size_t index) const {
    return cursor{path_to_key(own_path(), index)};
}

result<compound> cursor::keys(std::size_t first, std::size_t count,
                              const access_options& options) const {
    return copy_keys(own_path(), first, count, options);
}

result<value> cursor::read(const detail::shape* wanted, const access_options* options) const {
    if (wanted == nullptr && visited_ != nullptr && visited_->address() != nullptr &&
        visited_->listed->type->actions->is_inline) {
        return detail::copy_of_inline(*visited_->listed->type, visited_->address());
    }
    value copy;
    const result<void> status =
        follow_path(own_path(), detail::cursor_use::read, options,
                    [&](detail::cursor_view& found) -> result<void> {
                        result<value> made = found.get(wanted);
                        if (made && wanted != nullptr && made->type() != data_type{wanted}) {
                            made = detail::convert(keel_view(*made), *wanted);
                        }
                        if (!made) {
                            return made.error();
                        }
                        copy = std::move(*made);
                        return {};
                    });
    return status ? result<value>{std::move(copy)} : status.error();
}

result<void> cursor::set(const value& given, const access_options& options) const {
    return set_at(own_path(), given, options);
}

result<cursor> cursor::insert(std::size_t index, const access_options& options) const {
    return detail::cursor_from(insert_at(own_path(), &index, nullptr, nullptr, options));
}

result<cursor> cursor::insert(std::size_t index, const value& given,
                              const access_options& options) const {
    return detail::cursor_from(insert_at(own_path(), &index, nullptr, &given, options));
}

result<cursor> cursor::append(const access_options& options) const {
    return detail::cursor_from(insert_at(own_path(), nullptr, nullptr, nullptr, options));
}

result<cursor> cursor::append(const value& given, const access_options& options) const {
    return detail::cursor_from(insert_at(own_path(), nullptr, nullptr, &given, options));
}

result<cursor> cursor::insert_key(const value& key, const access_options& options) const {
    return detail::cursor_from(insert_at(own_path(), nullptr, &key, nullptr, options));
}

result<cursor> cursor::insert_key(const value& key, const value& given,
                                  const access_options& options) const {
    return detail::cursor_from(insert_at(own_path(), nullptr, &key, &given, options));
}

result<void> cursor::erase(std::size_t index, const access_options& options) const {
    return erase_at(own_path(), index, options);
}

result<void> cursor::move(std::size_t from, std::size_t to, const access_options& options) const {
    return move_at(own_path(), from, to, options);
}

result<void> cursor::erase_key(const value& key, const access_options& options) const {
    return erase_key_at(own_path(), key, options);
}

result<cursor> cursor::choose(std::string_view label, const access_options& options) const {
    return detail::cursor_from(choose_at(own_path(), label, options));
}

result<cursor> cursor::create(std::string_view class_name, const access_options& options) const {
    return detail::cursor_from(create_at(own_path(), class_name, options));
}

result<void> cursor::point_at(const cursor& object, const access_options& options) const {
    return point_handle(own_path(), object.own_path(), options);
}

} // namespace keel::inline KEEL_ABI
