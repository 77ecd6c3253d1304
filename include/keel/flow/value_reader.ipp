#pragma once

#include <keel/flow/value_reader.hpp>

#include <keel/flow/file_value.hpp>
#include <keel/match/gaps.hpp>
#include <keel/match/matcher.hpp>
#include <keel/match/plans.hpp>
#include <keel/value/untyped.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

/// Whether the type holds any sequence of elements as it is. A label is the same for a vector and
/// for a set, but a set would reorder the elements or refuse some.
inline bool keeps_all_elements(const shape& type) {
    if (is_named(type)) {
        return true;
    }
    const std::string_view name = type.actions->identity->name;
    const bool is_vector = name.substr(0, name.find('<')).ends_with("::vector");
    bool keeps_all = type.code != type_code::map && (type.code != type_code::list || is_vector);
    for (const shape_source inner : type.parts) {
        keeps_all = keeps_all && keeps_all_elements(inner());
    }
    return keeps_all;
}

/// The memory that a copy of the type takes, in units of one `saved_type`.
inline std::size_t copy_size_of(const saved_type& type) noexcept {
    std::size_t size = 1 + (type.name.size() / sizeof(saved_type));
    for (const saved_type& inner : type.parts) {
        size += copy_size_of(inner);
    }
    return size;
}

inline bool are_identical(const saved_type& left, const saved_type& right) {
    bool are_same = left.code == right.code && left.length == right.length &&
                    left.definition == right.definition && left.name == right.name &&
                    left.parts.size() == right.parts.size();
    for (std::size_t index = 0; are_same && index < left.parts.size(); ++index) {
        are_same = are_identical(left.parts[index], right.parts[index]);
    }
    return are_same;
}

added_value_reader& added_value_reader::of(decoder& in) {
    box<attachment>& memory = in.open_variants->memory;
    if (memory == nullptr) {
        memory.reset(new added_value_reader);
    }
    return static_cast<added_value_reader&>(*memory);
}

bool added_value_reader::read(decoder& in, const saved_type& saved, std::size_t index, held& into) {
    open_variant_tools& tools = *in.open_variants;
    if (const shape* const known = find_type(tools, saved.name, index)) {
        if (const matcher::matched how = tools.plans.match_value(saved, *known)) {
            // A retired enumerator is treated as if it had not been saved, so the value stays
            // empty.
            const bool is_retired =
                *how != nullptr && (*how)->needs_gap_reader && tools.gaps.is_next_gone(**how);
            return is_retired ? tools.gaps.data.read(saved, nullptr) : into.read(*known, in, *how);
        }
    }
    return read_untyped(in, saved, index, into);
}

const shape* added_value_reader::find_type(const open_variant_tools& tools, std::string_view label,
                                           std::size_t index) {
    // A clone knows the type that was written.
    if (tools.originals != nullptr && index < tools.originals->all().size()) {
        const added_alternative& original = tools.originals->all()[index];
        if (original.current != nullptr && original.label == label) {
            return original.current->actions->make != nullptr ? original.current : nullptr;
        }
    }
    if (!catalog_types_) {
        catalog_types_.reset(new labelled_types{*tools.types});
    }
    const shape* const found = catalog_types_->find(label);
    return found != nullptr && keeps_all_elements(*found) ? found : nullptr;
}

bool added_value_reader::read_untyped(decoder& in, const saved_type& saved, std::size_t index,
                                      held& into) {
    open_variant_tools& tools = *in.open_variants;
    const std::size_t size = copy_size_of(saved);
    if (!in.work(size) || !in.spend(sizeof(file_data) + sizeof(file_value))) {
        return false;
    }
    std::uint64_t& number = kept_numbers_[index];
    if (number == 0) {
        kept_types_.push_back({});
        number = kept_types_.size();
    }
    // The schema repeats the alternatives for each field that is a `saved_value`. Values share one
    // copy of the type, so that the next save adds it only once.
    counted_ptr<kept_type>& kept = kept_types_[static_cast<std::size_t>(number - 1)];
    if (kept.get() == nullptr || !are_identical(kept.get()->type, saved)) {
        if (!in.spend(size, sizeof(saved_type))) {
            return false;
        }
        kept = make_counted<kept_type>();
        kept.get()->source = tools.source;
        kept.get()->type = saved;
    }
    const saved_type& type = kept.get()->type;
    const auto data =
        counted_ptr<file_data>::adopt(new file_data{kept, *tools.types, tools.policy});
    if (!tools.gaps.data.read(type, &data.get()->whole)) {
        return false;
    }
    into = file_value::hold(data.get(), {&type, &data.get()->whole}, type.name);
    return true;
}

} // namespace keel::inline KEEL_ABI::detail
