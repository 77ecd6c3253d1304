#pragma once

#include <keel/archive/load_parts.hpp>

#include <keel/archive/record_reader.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/kept.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

load_parts::load_parts(const catalog& types, unknown policy, load_report* report,
                       const load_context& context, nesting limit)
    : report_(report), in_(context, limit), gaps_(in_, report_), children_(types, in_, report_),
      plans_(types, policy, in_, report != nullptr),
      objects_(in_, {plans_, schema_}, *schema_.get()),
      wires_({in_, schema_, objects_, plans_, gaps_.data, report_}),
      open_variants_{&types, policy, schema_, plans_, gaps_} {
    in_.gaps = &gaps_;
    in_.children = &children_;
    in_.open_variants = &open_variants_;
    plans_.watched = &watched_;
}

load_parts::~load_parts() = default;

bool load_parts::read_records() {
    return accept(record_reader{plans_.types, in_, objects_, gaps_, wires_}.read_all());
}

bool load_parts::read_named(file_bytes listed, vector<named_object>& named) {
    binary_reader section{listed};
    bool is_read = true;
    while (is_read && section.remaining() != 0) {
        std::size_t index = 0;
        std::string_view id;
        is_read = section.get_index(index, in_.objects.size()) && section.get_string(id);
        if (is_read && in_.objects[index].is_new && in_.objects[index].target.get() != nullptr) {
            named.push_back({in_.objects[index].target.get(), id});
        }
    }
    return is_read || fail(section.failure());
}

void load_parts::list_instances() {
    const vector<any_object*> roots = std::move(objects_.instances);
    if (instance_support* const support = instance_support::find()) {
        for (any_object* const each : roots) {
            support->list(*each);
        }
    }
}

void load_parts::discard(const root_target& root) {
    vector<weak_ptr> owners(objects_.new_count());
    for (std::size_t index = owners.size(); index-- != 0;) {
        decoder::entry& each = objects_.new_at(index);
        any_object* const target = each.target.get();
        if (target != nullptr && (in_.classes[each.class_index].codec->unlink != nullptr ||
                                  kept_of(*target) != nullptr)) {
            owners[index] = observe(target);
        }
        wires_.forget(target);
        each.target = {};
    }
    for (std::size_t index = 0; index < in_.array_numbers.taken(); ++index) {
        in_.arrays[in_.array_numbers.taken_at(index)].array = {};
    }
    if (root.discard != nullptr) {
        root.discard(root.place);
    }
    for (std::size_t index = 0; index < owners.size(); ++index) {
        if (side_block* const block = owners[index].get()) {
            objects_.new_at(index).target = object_ptr::adopt(block->lock());
        }
    }
}

void load_parts::roll_back() {
    objects_.instances.clear();
    children_.release_children();
    for (std::size_t index = 0; index < objects_.new_count(); ++index) {
        wires_.forget(objects_.new_at(index).target.get());
    }
    objects_.roll_back();
    arrays_.roll_back();
}

/// Whether `shared` has just so many owners. If so, this thread sees all that others did with it.
template <class Block>
bool has_only(const counted_ptr<Block>& shared, std::size_t owners) noexcept {
    if (keel_owners(*shared.get()) != owners) {
        return false;
    }
    static_cast<void>(counted_ptr<Block>{shared}); // releasing a count acquires
    return true;
}

bool load_parts::is_schema_shared() const noexcept {
    std::size_t owners = 1;
    for (const class_plan& each : objects_.classes) {
        if (each.layout.get() != nullptr) {
            if (!has_only(each.layout, 1)) {
                return true;
            }
            ++owners;
        }
    }
    return !has_only(schema_, owners);
}

bool load_parts::fail(const result<void>& failed) noexcept {
    failure_ = failed;
    return false;
}

bool load_parts::fail_reading(std::string_view owner) {
    return fail(in_.failure(owner));
}

result<void> load_parts::give_up(const root_target& root) {
    discard(root);
    return take_failure();
}

result<void> load_parts::take_failure() noexcept {
    return detail::exchange(failure_, {});
}

} // namespace keel::inline KEEL_ABI::detail
