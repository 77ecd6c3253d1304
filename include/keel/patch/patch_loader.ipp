#pragma once

#include <keel/patch/patch_loader.hpp>

#include <keel/archive/options.hpp>
#include <keel/codec/shared_values.hpp>
#include <keel/core/exchange.hpp>
#include <keel/format/message_cursor.hpp>
#include <keel/format/schema_reader.hpp>
#include <keel/patch/wire_entry.hpp>

#include <utility>

namespace keel::inline KEEL_ABI::detail {

KEEL_COLD inline error without_offset(const error& cause) {
    error made = make_error(cause.code(), {cause.reason()});
    made.set_path(std::string{cause.path()});
    return made;
}

patch_loader::lease::lease(const catalog& types, const patch_view& patch,
                           const apply_options& options)
    : plans_(
          {nullptr, plan_kind::patch_loader,
           static_cast<std::uint8_t>(
               (2 * static_cast<int>(patch.data.has_kept_data ? unknown::keep : options.unknown)) +
               (options.report != nullptr ? 1 : 0))},
          patch.schema().tables.size()) {
    loader_ = plans_.find<patch_loader>(types, [&](const patch_loader& each) {
        return each.source_.get() == &patch.schema() && each.may_use_plans();
    });
    if (loader_ == nullptr) [[unlikely]] {
        loader_ = new patch_loader{
            types, patch, patch.data.has_kept_data ? unknown::keep : options.unknown, options};
        plans_.add(loader_);
    }
    loader_->begin(patch, options);
}

patch_loader::lease::~lease() {
    plans_.end(loader_->end());
}

patch_loader::patch_loader(const catalog& classes, const patch_view& patch, unknown policy,
                           const apply_options& options)
    : cached_plans(classes),
      load_parts(*types, policy, options.report, options.context, nesting{0}),
      source_(patch.data.schema) {
    wires_.is_clone = true;
    in_.is_edit = true;
    in_.look_at(input_of(patch.schema().tables));
    if (saved_type unused; !read_schema_tables(in_, known_types(), unused)) {
        status_ = failure();
    }
    objects_.prepare_copies();
    lineages_.resize(known_types().definitions.size());
    size_ += plan_cache::work_factor * (load_budget{}.memory - in_.budget.memory);
}

void patch_loader::begin(const patch_view& patch, const apply_options& options) {
    patch_ = &patch;
    is_committed_ = false;
    report_.redirect(options.report);
    report_.begin();
    in_.context = &options.context;
    in_.depth = nesting{options.limits.nesting};
    std::uint64_t size = patch.data.changes.size() + patch.schema().tables.size();
    for (const patch_array& each : patch.data.arrays) {
        size += each.elements.size();
    }
    in_.budget = budget_for(options.limits, size);
    in_.owners.is_on = true;
    open_variants_.types = &plans_.types;
    numbers_.clear();
    numbers_.resize(patch.data.objects.size());
    patch_arrays_.resize(patch.data.arrays.size());
}

std::uint64_t patch_loader::end() noexcept {
    if (!is_committed_) {
        roll_back();
        return plan_lease::not_reusable;
    }
    const std::uint64_t work_size =
        plan_cache::work_factor * std::uint64_t{patch_->data.changes.size()};
    objects_.end_copy();
    plans_.end_message();
    open_variants_.memory.reset();
    children_.end_file();
    wires_.end_copy();
    gaps_.data.forget_arrays();
    in_.clear();
    new_objects_.clear();
    heads_.clear();
    constants_.clear();
    return !plans_.is_repeatable || in_.bulk != nullptr || has_kept_data() || !objects_.end_file()
               ? plan_lease::not_reusable
               : size_ + work_size;
}

result<const vector<const saved_type*>*> patch_loader::fields_of(std::size_t definition) {
    if (!status_) {
        return status_.error();
    }
    saved_lineage& lineage = lineages_[definition];
    if (lineage.levels.empty() && !lineage.gather(in_, *known_types().definitions[definition])) {
        return failure();
    }
    return &lineage.fields;
}

void patch_loader::add_new_object(const object_change& made) {
    new_objects_.push_back(&made);
    numbers_[made.number - 1] = static_cast<object_id>(new_objects_.size());
}

void patch_loader::add_object(object_id number, object_ptr target) {
    if (target.get() == nullptr) {
        return;
    }
    // An object that leaves or joins the graph has two of the patch's numbers.
    std::uint32_t& own = old_numbers_[target.get()];
    if (own == 0) {
        old_objects_.push_back(std::move(target));
        own = static_cast<std::uint32_t>(new_objects_.size() + old_objects_.size());
    }
    numbers_[number - 1] = own;
}

void patch_loader::share_array(std::size_t index, array_ptr block, const type_identity& element) {
    patch_arrays_[index].shared = std::move(block);
    patch_arrays_[index].element = &element;
}

any_object* patch_loader::object_at(object_id number) const noexcept {
    return number == 0 || numbers_[number - 1] == 0
               ? nullptr
               : in_.objects[numbers_[number - 1] - 1].target.get();
}

void patch_loader::renumber(const saved_type& saved, std::string_view bytes) {
    value_ = bytes;
    bytes = value_;
    walker_.pass(saved, bytes, this);
}

bool patch_loader::meet_handle(const saved_type&, std::string_view number) {
    if (const object_id own = number_in(number); own != 0) {
        missing_ = missing_ == 0 && is_missing(own) ? own : missing_;
        store_number(const_cast<std::byte*>(bytes_of(number)), numbers_[own - 1]);
    }
    return true;
}

bool patch_loader::meet_array(const saved_type& type, std::string_view mention) {
    const std::size_t index = message_cursor{bytes_of(mention)}.count() - new_array_mark - 1;
    array_state& array = patch_arrays_[index];
    if (array.elements.empty()) {
        const object_id outer = detail::exchange(missing_, 0);
        array.elements = patch_->data.arrays[index].elements;
        std::string_view rest = array.elements;
        walker_.pass_array(type, rest, this);
        array.missing = detail::exchange(missing_, outer);
        if (index < in_.arrays.size()) {
            in_.arrays[index].source = {input_of(array.elements).bytes, 1};
        }
    }
    missing_ = missing_ != 0 ? missing_ : array.missing;
    return true;
}

result<void> patch_loader::make_objects(
    function_ref<result<void>(object_id owner, object_id missing)> on_missing) {
    if (!status_) {
        return status_;
    }
    std::string body;
    for (const object_change* const each : new_objects_) {
        const change::side& record = each->fields.sides[new_side];
        const result<const vector<const saved_type*>*> fields = fields_of(record.index);
        if (!fields) {
            return fields.error();
        }
        std::byte number[sizeof(object_id)]{};
        store_number(number, numbers_[each->number - 1]);
        body += chars_of(number);
        const std::size_t start = body.size();
        body += record.value;
        missing_ = 0;
        std::string_view rest = std::string_view{body}.substr(start);
        walker_.pass(**fields, rest, this);
        if (result<void> allowed =
                missing_ != 0 ? on_missing(each->number, missing_) : walker_.status;
            !allowed) {
            return allowed;
        }
    }
    const auto undo = [this] {
        roll_back();
        plans_.end_message();
        wires_.end_copy();
        gaps_.data.forget_arrays();
        in_.clear();
    };
    if (!fill([&] { return read_records(body); }, undo)) {
        return without_offset(take_failure().error());
    }
    in_.is_fresh = false;
    return {};
}

bool patch_loader::read_records(std::string_view body) {
    std::uint64_t size = 0;
    in_.objects.reserve(new_objects_.size() + old_objects_.size());
    for (const object_change* const each : new_objects_) {
        const std::size_t index = each->fields.sides[new_side].index;
        if (!objects_.use_class(index)) {
            return fail_reading();
        }
        size += in_.classes[index].codec != nullptr ? in_.classes[index].codec->size : 0;
        in_.objects.push_back({{}, static_cast<std::uint32_t>(index), decoder::stage::owned, true});
    }
    objects_.begin_copy(size);
    // The others get a class without a codec, as those outside a copy do.
    for (const object_ptr& each : old_objects_) {
        in_.objects.push_back(
            {each, static_cast<std::uint32_t>(objects_.classes.size()), decoder::stage::filled});
    }
    for (const array_state& each : patch_arrays_) {
        // Any offset after the body's will do.
        in_.arrays.push_back({{each.shared, each.element}, {input_of(each.elements).bytes, 1}});
    }
    in_.begin(input_of(body));
    return (in_.spend(size) || fail_reading()) && load_parts::read_records();
}

result<void> patch_loader::read(const saved_type& saved, std::string_view bytes, const shape& type,
                                held& made, object_id& missing) {
    missing_ = 0;
    if (saved.plain_size == 0) {
        renumber(saved, bytes);
        bytes = value_;
    }
    missing = missing_;
    if (missing != 0 || !walker_.status) {
        return walker_.status;
    }
    const matcher::matched how = match(saved, type);
    if (!how) {
        return make_error(how.error().code(), {how.error().reason()});
    }
    in_.begin(input_of(bytes));
    if (*how != nullptr && (*how)->needs_gap_reader && gaps_.is_next_gone(**how)) {
        return {}; // an enumerator or an alternative that the program has dropped
    }
    return made.read(type, in_, *how) ? result<void>{} : failure();
}

result<patch_loader::keeping> patch_loader::keeping_of(std::size_t definition) {
    if (!objects_.use_class(definition)) {
        return failure();
    }
    const class_plan& found = objects_.classes[definition];
    if (!found.status) {
        return make_error(found.status.error().code(), {found.status.error().reason()});
    }
    return keeping{found.layout, found.layout.get() != nullptr
                                     ? static_cast<const plan_node*>(in_.classes[definition].how)
                                     : nullptr};
}

result<void> patch_loader::read_kept(const saved_type& saved, std::string_view bytes, datum& made) {
    renumber(saved, bytes);
    in_.begin(input_of(value_));
    if (!walker_.status) {
        return walker_.status;
    }
    return gaps_.data.read(saved, &made) ? result<void>{} : failure();
}

result<void> patch_loader::read_state(const saved_type& saved, std::string_view bytes,
                                      std::size_t index, instance_state& made) {
    renumber(saved, bytes);
    in_.begin(input_of(value_));
    if (!walker_.status) {
        return walker_.status;
    }
    return read_state_field(in_, index, made) ? result<void>{} : failure();
}

result<void> patch_loader::end_values() {
    in_.owners.close(ownership::root);
    const result<void> found = objects_.find_reached(report_);
    return found ? found : make_error(found.error().code(), {found.error().reason()});
}

std::string patch_loader::constants_of(const saved_wire& wire, std::string_view constants,
                                       object_id& missing) {
    std::string own{constants};
    missing_ = 0;
    std::string_view rest = own;
    pass_constants(walker_, wire, rest, this);
    missing = missing_;
    return own;
}

void patch_loader::add_wire(const saved_wire& wire, std::string_view head,
                            std::string_view constants) {
    std::string own{head};
    renumber_head(own, numbers_[wire.sender.id - 1], numbers_[wire.target.id - 1]);
    heads_ += own;
    constants_ += constants;
    if (any_object* const target = object_at(wire.target.id)) {
        side_block_of(*target); // the `wire_loader` locks it
    }
}

result<void> patch_loader::connect() {
    in_.look_at(input_of(heads_));
    if (!walker_.status || !wires_.add_section()) {
        return walker_.status ? failure() : walker_.status.error();
    }
    in_.begin(input_of(constants_));
    const result<void> made = wires_.connect(true);
    return made ? made : without_offset(made.error());
}

void patch_loader::commit(patch_outcome* outcome) {
    is_committed_ = true;
    if (outcome != nullptr) {
        outcome->is_written = true;
        outcome->values.resize(patch_->data.arrays.size());
        for (std::size_t index = 0; index < outcome->values.size() && index < in_.arrays.size();
             ++index) {
            const array_block* const block = in_.arrays[index].array.get();
            if (const patch_array& saved = patch_->data.arrays[index];
                saved.is_shared_value() && block != nullptr &&
                in_.arrays[index].element == saved.element) {
                outcome->values[index] = static_cast<const held_value*>(block->elements)->address;
            }
        }
        for (const decoder::array_entry& each : in_.arrays) {
            outcome->arrays.push_back(each.array.get() != nullptr ? weak_array{each.array}
                                                                  : weak_array{});
        }
    }
    gaps_.data.end_message();
    report_.finish();
    // Objects that have left the graph are destroyed here, before any hook looks at the graph.
    old_numbers_.clear();
    patch_arrays_.clear();
    for (decoder::array_entry& each : in_.arrays) {
        each.array = {};
    }
    for (std::size_t index = new_objects_.size(); index < in_.objects.size(); ++index) {
        in_.objects[index].target = {};
    }
    old_objects_.clear();
    if (outcome != nullptr && outcome->before_hooks != nullptr) {
        (*outcome->before_hooks)();
    }
    run_hooks(true);
}

error patch_loader::failure() {
    return without_offset(in_.failure());
}

} // namespace keel::inline KEEL_ABI::detail
