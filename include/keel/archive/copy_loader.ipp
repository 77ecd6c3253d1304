#pragma once

#include <keel/archive/copy_loader.hpp>

#include <keel/archive/options.hpp>
#include <keel/format/schema_reader.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

copy_loader::copy_loader(const catalog& classes, const load_context& context)
    : cached_plans(classes), load_parts(*types, unknown::keep, nullptr, context, nesting{0}) {
    wires_.is_clone = true;
    children_.remember_classes();
}

copy_loader* copy_loader::add_to(plan_lease& lease, const catalog& types,
                                 const load_context& context) {
    auto* const made = new copy_loader{types, context};
    lease.add(made);
    return made;
}

result<void> copy_loader::read(const catalog& types, const copy_message& message,
                               const root_target& copy, const load_context& context,
                               const limits& most) {
    plan_lease lease{{copy.type, plan_kind::copy_loader},
                     message.schema.bytes.size() << 3U,
                     plan_cache::work_factor * message.size < plan_cache::largest_entry};
    auto* found = lease.find<copy_loader>(
        types, [&](const copy_loader& each) { return each.suits(message); });
    const bool is_new = found == nullptr;
    if (is_new) [[unlikely]] {
        found = add_to(lease, types, context);
    }
    copy_loader& self = *found;
    struct guard {
        plan_lease& lease;
        copy_loader& self;
        const copy_message& message;
        bool is_done = false;

        ~guard() { lease.end(self.end_message(message, is_done)); }
    } ending{lease, self, message};

    self.in_.context = &context;
    self.in_.depth = nesting{most.nesting};
    self.in_.assets = message.assets;
    self.open_variants_.types = &types;
    self.open_variants_.originals = message.added;
    if (!message.arrays.empty()) {
        self.arrays_.share(message.arrays);
    }
    const auto undo = [&] {
        self.discard(copy);
        self.undo();
    };
    ending.is_done = (!is_new || self.make_plans(message, *copy.type)) &&
                     self.fill([&] { return self.read_values(message, copy, most); }, undo) &&
                     (message.ids.empty() || self.name_instances(message)) && self.finish();
    return ending.is_done ? result<void>{} : self.give_up(copy);
}

bool copy_loader::suits(const copy_message& message) const noexcept {
    return root_.tables.size() == message.schema.bytes.size() &&
           root_.starts(message.schema.bytes) && may_use_plans();
}

bool copy_loader::make_plans(const copy_message& message, const shape& root) {
    in_.look_at(message.schema);
    if (!read_schema_tables(in_, *schema_.get(), root_.saved)) {
        return fail_reading();
    }
    const matcher::matched how = plans_.match_value(root_.saved, root);
    if (!how) {
        return fail(how.error());
    }
    root_.how = *how;
    root_.nodes = plans_.graph.take_message_nodes();
    root_.tables.append(message.schema.bytes.data(), message.schema.bytes.size());
    root_.lasting_count = plans_.graph.lasting_count();
    objects_.prepare_copies();
    object_sizes_.resize(objects_.classes.size());
    size_ += load_budget{}.memory - in_.budget.memory;
    return true;
}

bool copy_loader::plan_class(std::uint32_t index) {
    in_.budget = {};
    if (!objects_.use_class(index)) {
        return fail_reading();
    }
    size_ += load_budget{}.memory - in_.budget.memory;
    root_.lasting_count = plans_.graph.lasting_count();
    if (const class_codec* const codec = in_.classes[index].codec) {
        object_sizes_[index] = codec->size;
    }
    return true;
}

bool copy_loader::list_objects(const copy_message& message, const limits& most) {
    in_.objects.resize(message.classes.size());
    decoder::entry* next = in_.objects.data();
    const std::size_t* const sizes = object_sizes_.data();
    std::uint64_t size = 0;
    for (const std::uint32_t index : message.classes) {
        if (sizes[index] == 0 && !plan_class(index)) [[unlikely]] {
            return false;
        }
        size += sizes[index];
        next->class_index = index;
        (next++)->is_new = true;
    }
    objects_.begin_copy(size);
    in_.budget = {.memory = memory_limit(most, message.size)};
    return in_.spend(message.size + size + (message.classes.size() * sizeof(decoder::entry))) ||
           fail_reading();
}

bool copy_loader::read_values(const copy_message& message, const root_target& copy,
                              const limits& most) {
    if (!list_objects(message, most)) {
        return false;
    }
    if (!message.outside.empty() || !message.watched.empty()) {
        add_outside(message);
    }
    if (!message.wires.bytes.empty() && !wires_.read_copied_section(message.wires)) {
        return fail_reading();
    }
    if (!accept_classes(false)) {
        return false;
    }
    in_.begin(message.body);
    if (!copy.read(in_, copy.place, root_.how)) {
        return fail_reading(copy.type->name);
    }
    in_.owners.close(ownership::root);
    return read_records();
}

void copy_loader::add_outside(const copy_message& message) {
    // They get a class without a codec, so a handle to one that is gone is read as empty.
    const auto no_class = static_cast<std::uint32_t>(objects_.classes.size());
    for (const any_object* const each : message.outside) {
        in_.objects.push_back(
            {object_ptr{const_cast<any_object*>(each)}, no_class, decoder::stage::filled});
    }
    for (const weak_ptr& each : message.watched) {
        in_.objects.push_back(
            {object_ptr::adopt(each.get()->lock()), no_class, decoder::stage::filled});
    }
}

bool copy_loader::name_instances(const copy_message& message) {
    vector<named_object> originals;
    instance_support* const support = instance_support::find();
    const bool is_read = read_named({message.ids}, originals);
    if (is_read && support != nullptr) {
        support->name_copies(slice_of(objects_.instances), slice_of(originals));
    }
    return is_read;
}

bool copy_loader::finish() {
    if ((in_.owners.is_on && !accept(objects_.find_reached(report_))) ||
        (wires_.has_work() && !accept(wires_.connect(true)))) {
        return false;
    }
    gaps_.data.end_message();
    run_hooks(true);
    return true;
}

void copy_loader::undo() {
    roll_back();
    plans_.end_message();
    wires_.end_copy();
    in_.objects.clear();
}

std::uint64_t copy_loader::end_message(const copy_message& message, bool is_done) noexcept {
    if (!is_done) [[unlikely]] {
        undo();
        return plan_lease::not_reusable;
    }
    objects_.end_copy();
    plans_.end_message();
    forget_value_plans(root_.lasting_count);
    children_.end_file();
    if (wires_.has_work()) {
        wires_.end_copy();
    }
    if (!in_.arrays.empty()) {
        gaps_.data.forget_arrays();
    }
    in_.clear();
    // The rest of a slab would stay with the loader.
    if (!plans_.is_repeatable || in_.bulk != nullptr || (has_kept_data() && !has_atomic_counts))
        [[unlikely]] {
        return plan_lease::not_reusable;
    }
    return size_ + gaps_.data.stack_size() + (plan_cache::work_factor * message.size);
}

} // namespace keel::inline KEEL_ABI::detail
