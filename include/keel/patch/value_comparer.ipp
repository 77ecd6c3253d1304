#pragma once

#include <keel/patch/value_comparer.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/tables.hpp>
#include <keel/format/message_cursor.hpp>

#include <cstdint>

namespace keel::inline KEEL_ABI::detail {

template <class Pass>
bool value_comparer::compare(const image_value& before, const image_value& after, Pass pass) {
    const image_value outer_before = detail::exchange(before_, before);
    const image_value outer_after = detail::exchange(after_, after);
    std::string_view rest = before.bytes;
    const bool is_equal = pass(rest) && catch_up(rest) && after_.bytes.empty();
    before_ = outer_before;
    after_ = outer_after;
    return is_equal;
}

bool value_comparer::catch_up(std::string_view part) noexcept {
    const auto size = static_cast<std::size_t>(part.data() - before_.bytes.data());
    if (!is_same_text(before_.bytes.substr(0, size), after_.bytes.substr(0, size))) {
        return false;
    }
    before_.bytes.remove_prefix(size + part.size());
    after_.bytes.remove_prefix(size);
    return true;
}

std::string_view value_comparer::pinned_in(std::string_view bytes) const noexcept {
    const auto start_of = [](std::string_view each) { return key_of_address(each.data()); };
    for (const std::string_view* each = first_from(pinned, start_of(bytes), start_of);
         each != pinned.end() && start_of(*each) < start_of(bytes) + bytes.size(); ++each) {
        if (start_of(*each) + each->size() <= start_of(bytes) + bytes.size()) {
            return *each;
        }
    }
    return {};
}

bool value_comparer::are_equal(const image_value& before, const image_value& after) {
    if (!pinned.empty() && !pinned_in(after.bytes).empty()) [[unlikely]] {
        return false;
    }
    if (!is_same_type(*before.type, *after.type)) [[unlikely]] {
        return are_parts_equal(before, after);
    }
    // These values have no handles or arrays. A lone zero is an empty container.
    const bool has_plain_elements =
        before.type->code == type_code::list && before.type->parts[0].plain_size != 0;
    if (before.type->plain_size != 0 || has_plain_elements || is_scalar(before.type->code) ||
        is_text(before.type->code) || (before.bytes.size() == 1 && before.bytes[0] == '\0')) {
        return before.bytes == after.bytes;
    }
    if (is_handle(before.type->code)) {
        return is_same_object(*before.image, number_in(before.bytes), *after.image,
                              number_in(after.bytes));
    }
    return compare(before, after,
                   [&](std::string_view& rest) { return walker_.pass(*before.type, rest, this); });
}

bool value_comparer::are_records_equal(const graph_image& before, object_id old_number,
                                       const graph_image& after, object_id new_number) {
    const saved_definition& old_class = before.class_of(old_number);
    const saved_definition& new_class = after.class_of(new_number);
    if ((&old_class != &new_class && !compare_definitions(old_class, new_class)) ||
        (!pinned.empty() && !pinned_in(after.record_of(new_number)).empty())) {
        return false;
    }
    return compare({&before, nullptr, before.record_of(old_number)},
                   {&after, nullptr, after.record_of(new_number)}, [&](std::string_view& rest) {
                       return walker_.pass(before.fields_of(old_number), rest, this);
                   });
}

bool value_comparer::is_same_object(const graph_image& before, object_id old_number,
                                    const graph_image& after, object_id new_number) const noexcept {
    const id_record* const old_id = before.id_of(old_number);
    const id_record* const new_id = after.id_of(new_number);
    if (old_id == nullptr || new_id == nullptr) {
        return old_id == new_id && ((old_number | new_number) == 0 ||
                                    (ignores_outside && (old_number == 0 || new_number == 0)) ||
                                    before.outside_of(old_number) == after.outside_of(new_number));
    }
    return old_id == new_id ||
           (!goes_by_address && is_same_id(*old_id, *new_id) &&
            (!before.has_record(old_number) || !after.has_record(new_number) ||
             before.class_of(old_number).name == after.class_of(new_number).name));
}

bool value_comparer::meet_handle(const saved_type&, std::string_view number) {
    if (!catch_up(number) || after_.bytes.size() < number.size()) {
        return false;
    }
    const object_id later = number_in(after_.bytes);
    after_.bytes.remove_prefix(number.size());
    return is_same_object(*before_.image, number_in(number), *after_.image, later);
}

bool value_comparer::meet_array(const saved_type& type, std::string_view mention) {
    if (!catch_up(mention) || after_.bytes.empty() || after_.bytes[0] == '\0') {
        return false;
    }
    std::size_t size = 0;
    static_cast<void>(after_.image->array_at(bytes_of(after_.bytes), size));
    const std::string_view later = after_.bytes.substr(0, size);
    after_.bytes.remove_prefix(size);
    return are_arrays_equal({before_.image, &type, mention}, {after_.image, &type, later});
}

bool value_comparer::are_arrays_equal(const image_value& before, const image_value& after) {
    if (before.bytes[0] == '\0' || after.bytes[0] == '\0') {
        return before.bytes[0] == after.bytes[0];
    }
    std::size_t size = 0;
    const graph_image::array& old_array = before.image->array_at(bytes_of(before.bytes), size);
    const graph_image::array& new_array = after.image->array_at(bytes_of(after.bytes), size);
    // An array that has not outlived its image was made by a getter or a codec, just for that.
    const bool is_lasting = new_array.shared.address != nullptr
                                ? !new_array.is_computed && old_array.shared.address != nullptr
                                : !has_ended(*new_array.original.get());
    if (goes_by_address && old_array.key() != new_array.key() && is_lasting) {
        return false;
    }
    const graph_image::array* const partner = partner_of(old_array, 0);
    if (ignores_sharing && partner_of(new_array, 1) == &old_array) {
        return judge == nullptr || judge->may_pair(old_array, new_array);
    }
    if (!ignores_sharing && (partner != nullptr || partner_of(new_array, 1) != nullptr)) {
        return partner != nullptr && partner->key() == new_array.key();
    }
    // A change to one link changes all that lead to it, which must not each walk down to it.
    if (old_array.shared.address != nullptr && new_array.shared.address != nullptr &&
        old_array.shared.hash != new_array.shared.hash && is_same_type(*before.type, *after.type)) {
        return false;
    }
    if (before.type->parts[0].plain_size != 0 && is_same_type(*before.type, *after.type)) {
        return old_array.elements == new_array.elements && pair_arrays(old_array, new_array);
    }
    saved_type lists[2];
    for (const image_value* const each : {&before, &after}) {
        lists[each == &after ? 1 : 0].code = type_code::list;
        lists[each == &after ? 1 : 0].parts = each->type->parts;
    }
    const value_walker::level entered{walker_};
    return entered.fits() &&
           are_equal({before.image, lists, old_array.elements},
                     {after.image, lists + 1, new_array.elements}) &&
           pair_arrays(old_array, new_array);
}

bool value_comparer::pair_arrays(const graph_image::array& old_array,
                                 const graph_image::array& new_array) {
    partners_.push_back(&new_array);
    partner_numbers_[0][old_array.key()] = static_cast<std::uint32_t>(partners_.size());
    partners_.push_back(&old_array);
    partner_numbers_[1][new_array.key()] = static_cast<std::uint32_t>(partners_.size());
    return judge == nullptr || judge->may_pair(old_array, new_array);
}

const graph_image::array* value_comparer::partner_of(const graph_image::array& own,
                                                     std::size_t side) const noexcept {
    const std::uint32_t number = partner_numbers_[side].find(own.key());
    return number != 0 ? partners_[number - 1] : nullptr;
}

bool value_comparer::are_parts_equal(const image_value& before, const image_value& after) {
    const type_code code = before.type->code;
    if (code == type_code::shared_array && after.type->code == code) {
        return are_arrays_equal(before, after);
    }
    const value_walker::level entered{walker_};
    if (code != after.type->code || is_leaf(code) || !entered.fits()) {
        return false;
    }
    const value_parts olds = walker_.split(*before.type, before.bytes);
    const value_parts news = walker_.split(*after.type, after.bytes);
    bool is_equal = olds.size() == news.size();
    for (std::size_t index = 0; is_equal && index < olds.size(); ++index) {
        const saved_type& old_type = type_of_part(*before.type, index, olds.choice);
        const saved_type& new_type = type_of_part(*after.type, index, news.choice);
        is_equal =
            old_type.name == new_type.name && are_equal({before.image, &old_type, olds[index]},
                                                        {after.image, &new_type, news[index]});
    }
    return is_equal;
}

bool value_comparer::is_same_type(const saved_type& before, const saved_type& after) {
    return &before == &after || compare_types(before, after);
}

/// `char` and `wchar_t` are signed in a message in which one is negative. Their bytes are the same.
constexpr type_code without_sign(type_code code) noexcept {
    if (code == type_code::i8 || code == type_code::i32) {
        return code == type_code::i8 ? type_code::u8 : type_code::u32;
    }
    return code;
}

bool value_comparer::compare_types(const saved_type& before, const saved_type& after) {
    if (before.parts.empty() && before.definition == nullptr) {
        return without_sign(before.code) == without_sign(after.code) && after.parts.empty();
    }
    const value_walker::level entered{walker_};
    bool is_same = without_sign(before.code) == without_sign(after.code) &&
                   before.length == after.length && before.parts.size() == after.parts.size() &&
                   entered.fits() &&
                   (before.definition == after.definition ||
                    compare_definitions(*before.definition, *after.definition));
    for (std::size_t index = 0; is_same && index < before.parts.size(); ++index) {
        is_same = before.parts[index].name == after.parts[index].name &&
                  compare_types(before.parts[index], after.parts[index]);
    }
    return is_same;
}

bool value_comparer::compare_definitions(const saved_definition& before,
                                         const saved_definition& after) {
    if (const std::uint32_t known = type_numbers_.find(&before);
        known != 0 && types_[known - 1].after == &after) {
        return types_[known - 1].is_same;
    }
    // A struct may contain itself, so the two are taken for the same until they prove not to be.
    const std::size_t own = types_.size();
    types_.push_back({&after, true});
    type_numbers_[&before] = static_cast<std::uint32_t>(own + 1);
    bool is_same = before.name == after.name && before.bases.size() == after.bases.size() &&
                   before.fields.size() == after.fields.size() &&
                   before.enumerators.size() == after.enumerators.size();
    for (std::size_t index = 0; is_same && index < before.bases.size(); ++index) {
        is_same = compare_definitions(*before.bases[index], *after.bases[index]);
    }
    for (std::size_t index = 0; is_same && index < before.fields.size(); ++index) {
        is_same = before.fields[index].name == after.fields[index].name &&
                  compare_types(before.fields[index], after.fields[index]);
    }
    for (std::size_t index = 0; is_same && index < before.enumerators.size(); ++index) {
        is_same = before.enumerators[index].name == after.enumerators[index].name &&
                  before.enumerators[index].value == after.enumerators[index].value;
    }
    if (!is_same) {
        // The answers that were found meanwhile may rest on that assumption.
        for (std::size_t index = own + 1; index < types_.size(); ++index) {
            types_[index].after = types_[index].is_same ? nullptr : types_[index].after;
        }
        types_[own].is_same = false;
    }
    return is_same;
}

} // namespace keel::inline KEEL_ABI::detail
