#pragma once

#include <keel/patch/record_merger.hpp>

#include <keel/codec/lookup.hpp>
#include <keel/core/tables.hpp>
#include <keel/core/text_hash.hpp>
#include <keel/patch/alignment.hpp>
#include <keel/patch/image_hasher.hpp>
#include <keel/patch/patch_writer.hpp>
#include <keel/patch/value_comparer.hpp>
#include <keel/patch/wire_entry.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// One element of a merged list, by its index in each of the three states, or `no_partner`.
struct merged_element {
    std::size_t base;
    std::size_t before;
    std::size_t after;
};

/// For each of the `olds`, the index of its partner. Equal starts and ends are paired first.
inline vector<std::size_t> pair_elements(const vector<std::uint64_t>& olds,
                                         const vector<std::uint64_t>& news, bool may_be_edited) {
    vector<std::size_t> partners;
    while (partners.size() < olds.size() && partners.size() < news.size() &&
           olds[partners.size()] == news[partners.size()]) {
        partners.push_back(partners.size());
    }
    const std::size_t first = partners.size();
    std::size_t old_end = olds.size();
    std::size_t new_end = news.size();
    while (first < old_end && first < new_end && olds[old_end - 1] == news[new_end - 1]) {
        --old_end;
        --new_end;
    }
    vector<std::size_t> middle =
        align({olds.data() + first, old_end - first}, {news.data() + first, new_end - first});
    if (may_be_edited) {
        pair_the_rest(middle, new_end - first);
    }
    for (const std::size_t each : middle) {
        partners.push_back(each != no_partner ? first + each : each);
    }
    while (partners.size() < olds.size()) {
        partners.push_back(new_end++);
    }
    return partners;
}

/// Merges three lists by the hashes of their elements. With `are_keys`, a hash names an element, as
/// an object's id or a map's key does.
inline vector<merged_element> merge_elements(const vector<std::uint64_t> (&hashes)[3],
                                             bool are_keys) {
    const auto& [base, before, after] = hashes;
    const vector<std::size_t> in_base = pair_elements(before, base, !are_keys);
    const vector<std::size_t> in_after = pair_elements(before, after, !are_keys);
    vector<merged_element> all;
    number_table changed_keys;
    std::size_t next_base = 0;
    std::size_t next_after = 0;
    for (std::size_t index = 0; index <= before.size(); ++index) {
        const bool is_end = index == before.size();
        const merged_element own{is_end ? base.size() : in_base[index], index,
                                 is_end ? after.size() : in_after[index]};
        for (; own.base != no_partner && next_base++ < own.base;) {
            all.push_back({next_base - 1, no_partner, no_partner});
        }
        for (; own.after != no_partner && next_after++ < own.after;) {
            all.push_back({no_partner, no_partner, next_after - 1});
            changed_keys[after[next_after - 1]] = 1;
        }
        if (own.after == no_partner) {
            changed_keys[before[index]] = 1;
        } else if (own.base != no_partner && !is_end) {
            all.push_back(own);
        }
    }
    erase_if(all, [&](const merged_element& each) {
        return are_keys && each.after == no_partner &&
               changed_keys.find(base[each.base]) != changed_keys.end();
    });
    return all;
}

/// One call of `merge_records`. A `patch_writer` gives the values of all three images one set of
/// numbers, and those become the numbers of the new image.
class record_merger final : private value_visitor {
public:
    record_merger(const catalog& types, const record_states& states, const address_map& taken)
        : types_(types), records_{&states.base, &states.before, &states.after}, taken_(taken),
          made_(image_ptr::adopt(new graph_image{types})), image_(*made_.get()) {
        comparer_.goes_by_address = numbering_.goes_by_address = true;
    }

    result<image_record> run() {
        const bool is_root = records_[after]->number == 0;
        if (is_root) {
            merge({root_of(base), root_of(before), root_of(after)});
            image_.layout.root = {0, bytes_.size()};
        } else {
            merge_fields();
            merge_wires();
        }
        const result<counted_ptr<patch_data>> numbered = out_.finish();
        if (!numbered) {
            return numbered.error();
        }
        image_.schema = is_root ? image_of(after).schema : numbered->get()->schema;
        index(*numbered->get());
        return image_record{made_, is_root ? 0U : 1U};
    }

private:
    static constexpr std::size_t base = 0;
    static constexpr std::size_t before = 1;
    static constexpr std::size_t after = 2;

    struct three_values {
        image_value of[3];
    };

    [[nodiscard]] const graph_image& image_of(std::size_t state) const noexcept {
        return *records_[state]->image.get();
    }

    [[nodiscard]] image_value root_of(std::size_t state) const noexcept {
        return {&image_of(state), &image_of(state).schema.get()->root_type, image_of(state).root()};
    }

    static image_value part_of(const image_value& whole, const value_parts& parts,
                               std::size_t index) {
        return {whole.image, &type_of_part(*whole.type, index, parts.choice), parts[index]};
    }

    void merge_fields() {
        const graph_image& last = image_of(after);
        const object_id number = records_[after]->number;
        out_.number_of(last, number);
        image_.classes = {static_cast<std::uint32_t>(out_.define(last.class_of(number)))};
        const vector<const saved_type*>* fields[3]{};
        value_parts parts[3];
        for (const std::size_t state : {base, before, after}) {
            fields[state] = &image_of(state).fields_of(records_[state]->number);
            parts[state] =
                walker_.split(*fields[state], image_of(state).record_of(records_[state]->number));
        }
        for (std::size_t index = 0; index < parts[after].size(); ++index) {
            const image_value own{&last, (*fields[after])[index], parts[after][index]};
            three_values values{own, own, own};
            for (const std::size_t state : {base, before}) {
                for (std::size_t other = 0; other < parts[state].size(); ++other) {
                    if ((*fields[state])[other]->name == own.type->name) {
                        values.of[state] = {&image_of(state), (*fields[state])[other],
                                            parts[state][other]};
                    }
                }
            }
            merge(values);
        }
        image_.layout.records = {{0, bytes_.size()}};
        if (last.has_kept_data(number)) {
            image_.layout.with_kept_data = {1};
        }
    }

    void merge(const three_values& values) {
        const auto& [first, middle, last] = values.of;
        const value_walker::level entered{walker_};
        if (!entered.fits() || comparer_.are_equal(first, middle)) {
            put(last);
            return;
        }
        const bool is_unchanged = comparer_.are_equal(middle, last);
        const bool may_keep = comparer_.is_same_type(*first.type, *last.type) && !owns_taken(first);
        const type_code code = last.type->code;
        if ((is_unchanged && may_keep) || is_leaf(code) || first.type->code != code ||
            middle.type->code != code) {
            put(is_unchanged && may_keep ? first : last);
            return;
        }
        const value_parts parts[3]{walker_.split(*first.type, first.bytes),
                                   walker_.split(*middle.type, middle.bytes),
                                   walker_.split(*last.type, last.bytes)};
        const auto is_like_last = [&](std::size_t state) {
            return parts[state].size() == parts[after].size() && parts[after].size() != 0 &&
                   part_of(values.of[state], parts[state], 0).type->name ==
                       part_of(last, parts[after], 0).type->name;
        };
        if (code == type_code::list || code == type_code::map) {
            merge_lists(values, parts);
        } else if (is_like_last(base) && is_like_last(before)) {
            const std::string_view head = parts[after].head_of(last.bytes);
            put_bytes(*last.image, head, head);
            for (std::size_t index = 0; index < parts[after].size(); ++index) {
                merge_part(values, parts, {index, index, index});
            }
        } else {
            put(may_keep && is_like_last(before) ? first : last);
        }
    }

    void merge_part(const three_values& wholes, const value_parts (&parts)[3],
                    const merged_element& at) {
        merge({part_of(wholes.of[base], parts[base], at.base),
               part_of(wholes.of[before], parts[before], at.before),
               part_of(wholes.of[after], parts[after], at.after)});
    }

    KEEL_NOINLINE void merge_lists(const three_values& values, const value_parts (&parts)[3]) {
        const image_value& last = values.of[after];
        const std::size_t width = last.type->code == type_code::map ? 2 : 1;
        vector<std::uint64_t> hashes[3];
        for (const std::size_t state : {base, before, after}) {
            image_hasher hasher{*values.of[state].image, walker_};
            for (std::size_t index = 0; index < parts[state].size(); index += width) {
                hashes[state].push_back(
                    hasher.of_value(values.of[state].type->parts[0], parts[state][index]));
            }
        }
        vector<merged_element> elements =
            merge_elements(hashes, width == 2 || is_handle(last.type->parts[0].code) ||
                                       last.image->has_form(bytes_of(last.bytes), value_form::set));
        const bool is_same_type = comparer_.is_same_type(*values.of[base].type, *last.type);
        erase_if(elements, [&](const merged_element& each) {
            const auto is_taken = [&](std::size_t offset) {
                return owns_taken(
                    part_of(values.of[base], parts[base], (each.base * width) + offset));
            };
            return each.after == no_partner &&
                   (!is_same_type || is_taken(0) || is_taken(width - 1));
        });
        binary_writer count;
        count.put_varint(elements.size());
        put_bytes(*last.image, last.bytes.substr(0, 1), chars_of(count));
        for (const merged_element& each : elements) {
            for (std::size_t offset = 0; offset < width; ++offset) {
                const auto at = [&](std::size_t index) { return (index * width) + offset; };
                if (each.before != no_partner) {
                    merge_part(values, parts, {at(each.base), at(each.before), at(each.after)});
                } else if (each.base != no_partner) {
                    put(part_of(values.of[base], parts[base], at(each.base)));
                } else {
                    put(part_of(last, parts[after], at(each.after)));
                }
            }
        }
    }

    void merge_wires() {
        slice<const graph_image::wire> wires[3];
        vector<std::uint64_t> hashes[3];
        bool has_lost_wire[3]{};
        for (const std::size_t state : {base, before, after}) {
            wires[state] = image_of(state).wires_of(records_[state]->number);
            has_lost_wire[state] = image_of(state).has_lost_wire(records_[state]->number);
            for (const graph_image::wire& each : wires[state]) {
                hashes[state].push_back(hash_of_wire(image_of(state), each));
            }
        }
        for (const merged_element& each : merge_elements(hashes, true)) {
            const std::size_t state = each.after != no_partner ? after : base;
            wires_.push_back(out_.copy_wire(new_side, image_of(state),
                                            wires[state][state == after ? each.after : each.base]));
        }
        if (has_lost_wire[has_lost_wire[before] == has_lost_wire[after] ? base : after]) {
            image_.layout.with_lost_wires = {1};
        }
    }

    std::uint64_t hash_of_wire(const graph_image& image, const graph_image::wire& wire) {
        const saved_wire head = parse_wire(*image.schema.get(), wire.head).value();
        image_hasher hasher{image, walker_};
        std::uint64_t hash =
            hasher.of_handle(wire.target) + key_of_address(image.outside_of(wire.target));
        hash = hash_text(head.target.name, hash_text(head.sender.name, hash + head.flags));
        std::string_view rest = wire.constants;
        for (const saved_wire::argument& each : head.arguments) {
            if (each.is_constant) {
                hash = (hash * golden_ratio) + hasher.of_value(each.type, rest);
                walker_.pass(each.type, rest);
            }
        }
        return hash;
    }

    bool owns_taken(const image_value& value) {
        searched_ = value.image;
        std::string_view rest = value.bytes;
        return !taken_.empty() && !walker_.pass(*value.type, rest, this);
    }

    bool meet_handle(const saved_type& type, std::string_view number) override {
        const id_record* const id = searched_->id_of(number_in(number));
        return type.code != type_code::ref || id == nullptr || taken_.find(id) == 0;
    }

    bool meet_array(const saved_type& /*type*/, std::string_view /*mention*/) override {
        return true;
    }

    void put(const image_value& value) {
        put_bytes(*value.image, value.bytes, out_.copy(new_side, value));
    }

    /// Appends `copy`, which stands for `source`, with what the image's layout notes of that. If
    /// their sizes differ, only their starts correspond.
    void put_bytes(const graph_image& image, std::string_view source, std::string_view copy) {
        const auto begin = static_cast<std::size_t>(bytes_of(source) - image.bytes.data());
        const std::size_t end = begin + (source.size() == copy.size() ? source.size() : 1);
        const vector<message_layout::noted_form>& forms = image.layout.forms;
        for (const auto* each =
                 first_from(forms, begin, [](const auto& any) { return any.offset; });
             each != forms.end() && each->offset < end; ++each) {
            image_.layout.forms.push_back({bytes_.size() + each->offset - begin, each->form});
        }
        if (find_by_number(image.layout.left_out, &message_layout::range::begin, begin) !=
                nullptr &&
            !copy.empty()) {
            image_.layout.left_out.push_back({bytes_.size(), bytes_.size() + copy.size()});
        }
        bytes_ += copy;
    }

    /// Gives the image its bytes, and the objects, arrays and wires that those mention.
    void index(const patch_data& numbered) {
        for (const patch_object& each : numbered.objects) {
            if (image_.ids.push_back(each.id.get()) != nullptr) {
                image_.id_blocks.push_back(each.id);
            } else {
                image_.outside.push_back({static_cast<object_id>(image_.ids.size()), each.outside});
            }
        }
        std::size_t next = bytes_.size();
        for (const patch_array& each : numbered.arrays) {
            bytes_ += each.elements;
        }
        for (const change& each : wires_) {
            bytes_.append(each.sides[new_side].key).append(each.sides[new_side].value);
        }
        image_.bytes.append(bytes_.data(), bytes_.size());
        const auto take = [&](const std::string& appended) {
            next += appended.size();
            return image_.chars_at({next - appended.size(), next});
        };
        for (const patch_array& each : numbered.arrays) {
            const bool is_current = each.version == borrowed_catalog::version_of(types_);
            image_.arrays.push_back({take(each.elements), each.originals[new_side],
                                     is_current ? each.element : nullptr, each.shared[new_side]});
        }
        for (const change& each : wires_) {
            const std::string_view head = take(each.sides[new_side].key);
            image_.wires.push_back({1, parse_wire(*image_.schema.get(), head).value().target.id,
                                    head, take(each.sides[new_side].value)});
        }
    }

    const catalog& types_;
    const image_record* records_[3];
    const address_map& taken_;
    image_ptr made_;
    graph_image& image_;
    std::string bytes_;
    vector<change> wires_;
    value_walker walker_;
    value_comparer comparer_{walker_};
    /// It compares nothing, so the writer keeps every array apart.
    value_comparer numbering_{walker_};
    patch_writer out_{walker_, numbering_};
    const graph_image* searched_ = nullptr;
};

result<image_record> merge_records(const catalog& types, const record_states& states,
                                   const address_map& taken) {
    return record_merger{types, states, taken}.run();
}

} // namespace keel::inline KEEL_ABI::detail
