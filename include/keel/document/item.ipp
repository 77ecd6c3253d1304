#pragma once

#include <keel/document/item.hpp>

#include <keel/codec/type_code.hpp>
#include <keel/codec/type_text.hpp>
#include <keel/core/nearest.hpp>
#include <keel/document/containers.hpp>
#include <keel/document/graph.hpp>
#include <keel/document/scalars.hpp>
#include <keel/format/attachments.hpp>
#include <keel/format/kept.hpp>
#include <keel/object/ref.hpp>
#include <keel/object/weak.hpp>

namespace keel::inline KEEL_ABI {
namespace detail {

void keel_retain(document_graph& graph) noexcept {
    graph.owners.retain();
}

void keel_release(document_graph& graph) noexcept {
    if (graph.owners.release()) {
        delete &graph;
    }
}

std::size_t document_fields::size() const noexcept {
    return object != nullptr ? kept_of(*object)->values.size() : fixed_count(*record);
}

std::string_view document_fields::name_at(std::size_t index) const noexcept {
    return (object != nullptr ? *field_of(*object, index).type : type_of_part(*record, index, 0))
        .name;
}

std::string document_fields::text_of_missing(std::string_view name) const {
    nearest_name nearest{name};
    for (std::size_t index = 0; index < size(); ++index) {
        nearest.offer(name_at(index));
    }
    return concatenate(
        {object != nullptr ? std::string{kept_class_name(*object)} : structure_text(*record),
         " has no field ", name, nearest.hint()});
}

} // namespace detail

document_item::document_item(any_object* object, const detail::graph_ptr& graph) noexcept
    : object_(object), graph_(graph) {}

document_item::document_item(const detail::datum_view& value,
                             const detail::graph_ptr& graph) noexcept
    : type_(value.type), holder_(value.holder), offset_(value.offset), graph_(graph) {}

document_item::kind document_item::what() const noexcept {
    using detail::type_code;
    if (type_ == nullptr) {
        return object_ != nullptr ? kind::object : kind::none;
    }
    switch (type_->code) {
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
    default:
        return detail::is_number(type_->code) ? kind::integer : kind::list;
    }
}

std::string document_item::type_name() const {
    if (object_ != nullptr) {
        return std::string{kept_class_name(*object_)};
    }
    return type_ == nullptr ? "nothing" : detail::structure_text(*type_);
}

bool document_item::is_a(std::string_view class_name) const {
    if (const document_item object = target()) {
        for (const detail::kept_class::level& level :
             detail::kept_of(*object.object_)->layout.get()->levels) {
            if (level.name == class_name) {
                return true;
            }
        }
    }
    return false;
}

std::string_view document_item::id() const {
    const document_item object = target();
    return object ? persistent_id(*object.object_) : std::string_view{};
}

document_item document_item::target() const {
    any_object* found = object_;
    if (what() == kind::ref) {
        found = holder_->target().get();
    } else if (what() == kind::weak && holder_->observed().get() != nullptr) {
        found = detail::object_ptr::adopt(holder_->observed().get()->lock()).get();
    }
    return found != nullptr ? document_item{found, graph_} : missing({"it leads to no object"});
}

std::size_t document_item::size() const {
    if (type_ == nullptr) {
        return object_ == nullptr ? 0 : detail::kept_of(*object_)->values.size();
    }
    return view().size() / detail::parts_per_element(*type_);
}

document_item document_item::operator[](std::size_t index) const {
    if (index >= size()) {
        return missing({type_name(), " has nothing at ", index});
    }
    // A field that a text file left out looks like an empty optional.
    const detail::datum_view found = child(index);
    const bool is_wrapped = found.type->code == detail::type_code::omissible && found.size() != 0;
    return {is_wrapped ? found.part(0) : found, graph_};
}

document_item document_item::operator[](std::string_view name) const {
    if (is_handle()) {
        return target()[name];
    }
    const detail::document_fields fields{what() == kind::record ? type_ : nullptr, object_};
    if (!fields.exists()) {
        return missing({type_name(), " has no field ", name});
    }
    for (std::size_t index = 0, count = fields.size(); index < count; ++index) {
        if (fields.name_at(index) == name) {
            return (*this)[index];
        }
    }
    document_item empty;
    empty.graph_ = graph_;
    empty.problem_ = name;
    empty.searched_ = fields;
    return empty;
}

std::string_view document_item::name_at(std::size_t index) const {
    return index < size() ? std::string_view{child(index).type->name} : std::string_view{};
}

document_item document_item::key_at(std::size_t index) const {
    return what() == kind::map && index < size() ? document_item{view().part(index * 2), graph_}
                                                 : missing({type_name(), " has no key at ", index});
}

result<value> document_item::get() const {
    if (!is_scalar()) {
        return not_a("bool, number, string or enumerator");
    }
    return detail::read_saved_scalar(view());
}

result<void> document_item::set(const value& given) const {
    if (!is_scalar()) {
        return not_a("bool, number, string or enumerator");
    }
    return detail::write_saved_scalar(view(), given);
}

result<void> document_item::point_at(const document_item& object) const {
    if (object.has_problem() || (object && object.what() != kind::object && !object.is_handle())) {
        return object.not_a("object");
    }
    if (!is_handle()) {
        return not_a("handle");
    }
    // A document empties all its objects when it is destroyed, so no other may point to them.
    if (object && object.graph_.get() != graph_.get()) {
        return detail::make_error(errc::bad_value, {"a handle cannot lead into another document"});
    }
    if (any_object* const found = object.target().object_; what() == kind::ref) {
        holder_->target() = detail::object_ptr{found};
    } else {
        holder_->observed() = detail::observe(found);
    }
    return {};
}

result<document_item> document_item::append() const {
    if (!is_resizable() || (what() == kind::optional && size() != 0)) {
        return not_a("list, map or empty optional");
    }
    if (!detail::append_blank(view())) {
        return detail::make_error(errc::limit_exceeded,
                                  {"a blank value of this type is too large"});
    }
    return (*this)[size() - 1];
}

result<void> document_item::erase(std::size_t index) const {
    if (!is_resizable()) {
        return not_a("list, map or optional");
    }
    if (index >= size()) {
        return (*this)[index].not_a("element");
    }
    detail::erase_element(view(), index);
    return {};
}

result<document_item> document_item::choose(std::string_view label) const {
    if (what() != kind::variant || !detail::choose_blank(view(), label)) {
        return not_a(detail::concatenate({"variant with the alternative ", label}));
    }
    return (*this)[0];
}

bool document_item::operator==(const document_item& other) const noexcept {
    return object_ == other.object_ && type_ == other.type_ && holder_ == other.holder_ &&
           offset_ == other.offset_;
}

detail::datum_view document_item::view() const noexcept {
    return {type_, holder_, offset_};
}

detail::datum_view document_item::child(std::size_t index) const {
    if (object_ != nullptr) {
        return detail::field_of(*object_, index);
    }
    return view().part(what() == kind::map ? (2 * index) + 1 : index);
}

bool document_item::is_scalar() const noexcept {
    return what() >= kind::boolean && what() <= kind::enumerator;
}

bool document_item::is_handle() const noexcept {
    return what() == kind::ref || what() == kind::weak;
}

bool document_item::is_resizable() const noexcept {
    return what() == kind::map || what() == kind::optional ||
           (what() == kind::list && type_->code == detail::type_code::list);
}

document_item document_item::missing(detail::text_parts reason) const {
    if (has_problem()) {
        return *this;
    }
    document_item empty;
    empty.problem_ = detail::concatenate(reason);
    return empty;
}

error document_item::not_a(std::string_view wanted) const {
    if (!has_problem()) {
        return detail::make_error(errc::wrong_type, {type_name(), " is no ", wanted});
    }
    return {errc::bad_path, searched_.exists() ? searched_.text_of_missing(problem_) : problem_};
}

} // namespace keel::inline KEEL_ABI
