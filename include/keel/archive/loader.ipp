#pragma once

#include <keel/archive/loader.hpp>

#include <keel/catalog/borrowed_catalog.hpp>
#include <keel/codec/progress.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/id_builder.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/schema_reader.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

loader::loader(const catalog& types, const load_options& options)
    : load_parts(types, options.unknown, options.report, options.context,
                 nesting{options.limits.nesting}),
      options_(&options) {}

loader::~loader() {} // NOLINT(modernize-use-equals-default): GCC would warn of KEEL_NOINLINE

result<void> loader::read(const frame& message, const root_target& root) {
    is_done_ = false;
    const struct guard {
        loader& self;

        ~guard() { (self.*self.end_message_)(self.is_done_); }
    } ending{*this};

    plans_.pins = root.pins;
    if (forget_plans_ != nullptr && watched_.has_unloaded()) {
        (this->*forget_plans_)();
    }
    is_done_ = read_values(message, root) && (!(in_.owners.is_on || has_sections_) || connect()) &&
               finish(root);
    return is_done_ ? result<void>{} : give_up(root);
}

bool loader::connect() {
    return (!has_sections_ || extension_ == nullptr || extension_->end_records() ||
            fail_reading()) &&
           accept(objects_.find_reached(report_)) &&
           (!has_sections_ || accept(wires_.connect(scope_ == scope::file)));
}

bool loader::has_plans_for(const frame& message, const limits& most) {
    const root_plan& known = *root_plans_[0];
    // If the memory ends among the plans, a new loader finds the place for the error. The default
    // limit and the least effort are far more than a kept plan can have taken.
    return known.starts(message.tables) &&
           objects_.plans_exactly(message.tables.subspan(known.tables.size())) &&
           (!most.memory || *most.memory >= message.size() + known.reading_cost.memory) &&
           may_use_plans();
}

void loader::begin_file(const catalog& types, const load_options& options) noexcept {
    options_ = &options;
    is_done_ = false;
    report_.redirect(options.report);
    in_.context = &options.context;
    in_.pool = nullptr;
    in_.depth = nesting{options.limits.nesting};
    open_variants_.types = &types;
    schema_.get()->ports.clear();
}

bool loader::end_file(bool may_share_schema) noexcept {
    if (!is_done_ || !has_plans() || !plans_.is_repeatable) {
        return false;
    }
    children_.end_file();
    if ((has_sections_ || in_.owners.is_on || !in_.arrays.empty()) && !forget_graph()) {
        return false;
    }
    const root_plan& known = *root_plans_[0];
    forget_value_plans(known.lasting_count);
    plans_.drops_data = known.drops_data;
    return !has_kept_data() || (may_share_schema && has_atomic_counts);
}

bool loader::forget_graph() noexcept {
    ids_.clear();
    wires_.end_file();
    gaps_.data.forget_arrays();
    in_.clear();
    return objects_.end_file();
}

bool loader::read_values(const frame& message, const root_target& root) {
    const auto attempt = [&] {
        return read_tables(message, root) && read_root(message, root) &&
               (!has_sections_ || read_records());
    };
    return fill(attempt, [&] {
        discard(root);
        (this->*end_message_)(false);
    });
}

bool loader::read_tables(const frame& message, const root_target& root) {
    const std::uint64_t size = message.size();
    in_.budget = budget_for(options_->limits, size);
    allowed_memory_ = in_.budget.memory;
    report_.begin();
    root_ = find_root_plan(message, root);
    has_sections_ = root_ == nullptr || root_->tables.size() != message.tables.size();
    if (root_ != nullptr) {
        in_.budget.memory -= size + root_->reading_cost.memory;
        in_.budget.effort -= root_->reading_cost.effort;
    }
    return !has_sections_ || read_sections(message);
}

root_plan* loader::find_root_plan(const frame& message, const root_target& root) noexcept {
    // A later attempt is charged only for the plans that the earlier ones did not make.
    if (permanent_sections_ != step::unread || root_plans_.empty()) {
        return nullptr;
    }
    if (scope_ == scope::file) {
        plans_.schema_shift = message.offset + message.body.size() - root_plans_[0]->offset;
        return root_plans_[0].get(); // `has_plans_for` has compared it
    }
    for (const box<root_plan>& each : root_plans_) {
        if (each->type == root.type && each->starts(message.tables) &&
            message.size() + each->reading_cost.memory <= in_.budget.memory &&
            (each->nodes.empty() ||
             each->catalog_changes == borrowed_catalog::version_of(plans_.types).changes)) {
            return each.get();
        }
    }
    return nullptr;
}

bool loader::fail_matching() {
    if (!has_sections_) {
        in_.look_at({}); // as after the last section, for the place of the error
    }
    static_cast<void>(in_.spend(root_->matching_cost.memory));
    return fail_reading();
}

load_budget loader::spent_since(load_budget before) const noexcept {
    return {before.memory - in_.budget.memory, before.effort - in_.budget.effort};
}

bool loader::read_sections(const frame& message) {
    if (!status_) {
        return fail(status_);
    }
    if (permanent_sections_ == step::running) {
        return fail(make_error(errc::damaged, {"an earlier read was ended by an exception"}));
    }
    in_.look_at({message.tables, message.offset + message.body.size()});
    const bool is_known = root_ != nullptr;
    // Strings and plain arrays take as much memory as file space, so the file's size pays for them.
    if (!is_known && !in_.spend(message.size())) {
        return fail_reading();
    }
    const load_budget before = in_.budget;
    const std::byte* skipped = nullptr;
    section_table sections;
    if (!in_.take(is_known ? root_->tables.size() : 0, skipped) || !sections.read(in_, is_known)) {
        return fail_reading();
    }
    const bool is_first_attempt = permanent_sections_ == step::unread;
    if (permanent_sections_ == step::unread) {
        permanent_sections_ = step::running;
        if (!read_permanent_sections(sections)) {
            return fail(status_ = in_.failure());
        }
        permanent_sections_ = step::read;
    }
    if (!is_known && !read_root_type(sections)) {
        return fail_reading();
    }
    const auto root_end = static_cast<std::size_t>(in_.position() - skipped);
    if (!(open(sections, section::updates) && objects_.read_updates() &&
          open(sections, section::objects) && objects_.read_new(message.body.size()))) {
        return fail_reading();
    }
    // A file has no earlier objects, so its Changes section can hold only the version.
    if (!(extension_ != nullptr
              ? extension_->read_tables(sections)
              : sections[section::changes].bytes.size() <= 1 ||
                    in_.fail_damaged("it changes an object that no earlier message has"))) {
        return fail_reading();
    }
    if (!is_known) {
        root_->reading_cost = spent_since(before);
        // A stream's later messages must not be charged for definitions and plans that it has.
        constexpr std::size_t largest_kept = std::size_t{1} << 17U;
        if (is_first_attempt && root_end <= largest_kept &&
            (scope_ == scope::file ||
             (sections[section::definitions].bytes.empty() && !objects_.has_new_plans()))) {
            root_->tables.append(skipped, root_end);
        }
    }
    if (!objects_.spend_on_new()) {
        return fail_reading();
    }
    instance_section_ = sections[section::instances];
    if (!instance_section_.bytes.empty() && !accept(check_instance_version(instance_section_))) {
        return false;
    }
    if (!(open(sections, section::ids) && ids_.read_section(in_, root_->saved.code) &&
          open(sections, section::wires) && wires_.read_section() &&
          open(sections, section::ports) && wires_.read_ports())) {
        return fail_reading();
    }
    return true;
}

bool loader::read_root_type(const section_table& sections) {
    new_root_ = make_box<root_plan>();
    root_ = new_root_.get();
    return open(sections, section::root) &&
           schema_reader{in_, *schema_.get()}.read_lone_type(root_->saved) &&
           (in_.remaining() == 0 || in_.fail_damaged("a section is longer than its contents"));
}

bool loader::open(const section_table& sections, section kind) noexcept {
    in_.look_at(sections[kind]);
    return true;
}

bool loader::read_permanent_sections(const section_table& sections) {
    open(sections, section::definitions);
    if (in_.remaining() != 0 && !schema_reader{in_, *schema_.get()}.read_definitions()) {
        return false;
    }
    open(sections, section::retired);
    if (in_.remaining() == 0) {
        return true;
    }
    if (retire_ != nullptr) {
        return retire_({in_, objects_, arrays_, wires_});
    }
    // A file has nothing to retire, so the section can hold only a count of zero.
    std::size_t count = 0;
    return in_.get_count(count) &&
           (in_.remaining() == 0 ||
            in_.fail_damaged("it names an object that no earlier message has"));
}

bool loader::match_root(const frame& message, const root_target& root) {
    const load_budget before = in_.budget;
    const std::size_t earlier_count = plans_.graph.lasting_count();
    if (root.type != nullptr) {
        const matcher::matched how = plans_.match_value(root_->saved, *root.type);
        if (!how) {
            return fail(how.error());
        }
        root_->how = *how;
    }
    root_->lasting_count = plans_.graph.lasting_count();
    if (root_->tables.empty() || !plans_.is_repeatable ||
        (scope_ == scope::stream && root_->lasting_count != earlier_count)) {
        return true;
    }
    root_->type = root.type;
    root_->catalog_changes = borrowed_catalog::version_of(plans_.types).changes;
    root_->nodes = plans_.graph.take_message_nodes();
    root_->matching_cost = spent_since(before);
    root_->offset = message.offset + message.body.size();
    root_->drops_data = plans_.drops_data;
    constexpr std::size_t most_kept = 32;
    if (root_plans_.size() == most_kept) {
        root_plans_.clear();
    }
    root_plans_.push_back(std::move(new_root_));
    return true;
}

bool loader::read_root(const frame& message, const root_target& root) {
    if (root_ == new_root_.get()) [[unlikely]] {
        if (!match_root(message, root)) {
            return false;
        }
    } else {
        if (root_->matching_cost.memory > in_.budget.memory) {
            return fail_matching();
        }
        in_.budget.memory -= root_->matching_cost.memory;
        in_.budget.effort -= root_->matching_cost.effort;
        if (root.pins != nullptr) {
            root.pins->pin(this_module);
            root.pins->pin_watched(watched_);
        }
    }
    if (!in_.objects.empty() && !accept_classes(root.type == nullptr && root.kept == nullptr)) {
        return false;
    }
    in_.begin({message.body, message.offset}, progress_listener{&options_->progress});
    if (root.type == nullptr) [[unlikely]] {
        if (!read_untyped_root(root.kept)) {
            return fail_reading();
        }
    } else if (!root.read(in_, root.place, root_->how)) {
        return fail_reading(root.type->name);
    }
    if (has_sections_ && extension_ != nullptr &&
        !accept(extension_->read_first_records(message))) {
        return false;
    }
    in_.owners.close(ownership::root);
    return true;
}

bool loader::read_untyped_root(kept_value* kept) {
    if (!gaps_.data.read(root_->saved, kept == nullptr ? nullptr : &kept->value)) {
        return false;
    }
    if (kept != nullptr) {
        kept->source = schema_;
        kept->type = root_->saved;
    }
    return true;
}

bool loader::finish(const root_target& root) {
    if (!(in_.remaining() == 0 || in_.fail_damaged("bytes follow the last object")) ||
        (copy_arrays_ != nullptr && in_.array_numbers.taken() != 0 &&
         !(arrays_.*copy_arrays_)(options_->unknown == unknown::keep)) ||
        !in_.report_end()) {
        return fail_reading();
    }
    gaps_.data.end_message();
    if (has_sections_) {
        ids_.attach(in_);
    }
    if (root.prepare != nullptr) [[unlikely]] {
        (*root.prepare)(in_);
    }
    if (root.memory != nullptr) {
        *root.memory += allowed_memory_ - in_.budget.memory;
    }
    if (root.inspect != nullptr) [[unlikely]] {
        report_.finish();
        (*root.inspect)(ids_.file() != nullptr || in_.objects.empty());
        return false; // with no error, so that the message is only rolled back
    }
    if (scope_ == scope::file || !has_sections_ || instance_section_.bytes.empty()) {
        run_hooks(scope_ == scope::file);
    } else if (!(this->*run_hooks_with_instances_)()) {
        return false;
    }
    report_.finish();
    return true;
}

bool loader::run_hooks_with_instances() {
    vector<named_object> named;
    if (!read_named({instance_section_.bytes.subspan(1), instance_section_.offset + 1}, named)) {
        return false;
    }
    for (const named_object& each : named) {
        assign_id(*each.target, each.id, nullptr, true);
    }
    vector<object_ptr> roots;
    for (any_object* const each : objects_.instances) {
        roots.emplace_back(each);
    }
    run_hooks(false);
    if (instance_support* const support = instance_support::find()) {
        // An instance that cannot follow stays as it was sent, which is whole.
        static_cast<void>(support->catch_up(roots, &options_->context));
    }
    return true;
}

void loader::end_message(bool is_done) {
    if (is_done) {
        if (has_sections_ || in_.owners.is_on) {
            objects_.commit();
        }
        arrays_.commit();
        permanent_sections_ = step::unread;
    } else {
        roll_back();
    }
    plans_.end_message();
}

void loader::end_stream_message(bool is_done) {
    for (std::size_t index = 0; is_done && has_sections_ && index < objects_.new_count(); ++index) {
        objects_.new_at(index).is_new = false;
    }
    end_message(is_done);
    if (in_.owners.is_on) {
        in_.owners.tidy();
    }
    if (!watched_.empty() || !pins_.empty()) {
        renew_pins();
    }
}

void loader::forget_plans() {
    root_plans_.clear();
    plans_.forget_matches();
    objects_.forget_unused_classes();
    children_.forget_types();
    open_variants_.memory.reset();
    watched_.clear();
    watched_.watch_pinned(pins_); // the plans of classes that have objects remain
}

void loader::renew_pins() {
    const module_links old{std::move(pins_)};
    objects_.pin_classes(pins_);
    for (const auto& each : in_.arrays) {
        if (each.element != nullptr && each.element->home != &this_module) {
            pins_.pin(*each.element->home);
        }
    }
}

} // namespace keel::inline KEEL_ABI::detail
