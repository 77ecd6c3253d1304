#pragma once

#include <keel/archive/loader.hpp>

#include <keel/archive/record_reader.hpp>
#include <keel/codec/progress.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/schema_reader.hpp>

#include <cstddef>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

loader::loader(const catalog& types, const load_options& options)
    : options_(options), report_(options.report),
      in_(options.context, nesting{options.limits.nesting}), gaps_(in_, report_),
      children_(types, in_, report_),
      plans_(types, options.unknown, in_, options.report != nullptr),
      objects_(in_, {plans_, schema_}, *schema_.get()),
      wires_({in_, schema_, objects_, plans_, gaps_.data, report_}),
      open_variants_{types, options.unknown, schema_, plans_, gaps_} {
    in_.gaps = &gaps_;
    in_.children = &children_;
    in_.open_variants = &open_variants_;
}

loader::~loader() {} // NOLINT(modernize-use-equals-default): GCC would warn of KEEL_NOINLINE

void loader::share(std::span<const any_object* const> outside, const encoder& from) {
    outside_ = outside;
    wires_.is_clone = true;
    arrays_.share(from.arrays());
    in_.assets = from.assets();
    open_variants_.originals = from.added;
}

result<void> loader::read(const frame& message, const root_target& root) {
    struct guard {
        loader& self;
        bool is_done = false;
        ~guard() { (self.*self.end_message_)(is_done); }
    } ending{*this};
    plans_.pins = root.pins;
    plans_.watched = scope_ == scope::stream ? &watched_ : nullptr;
    if (watched_.has_unloaded()) {
        (this->*forget_plans_)();
    }
    if (result<void> filled = read_values(message, root); !filled) {
        return filled;
    }
    if (result<void> traced = objects_.find_reached(report_); !traced) {
        return traced;
    }
    if (result<void> wired = wires_.connect(scope_ == scope::file); !wired) {
        return wired;
    }
    result<void> finished = finish(root);
    ending.is_done = finished.has_value();
    return finished;
}

result<void> loader::read_values(const frame& message, const root_target& root) {
    const auto attempt = [&]() -> result<void> {
        saved_type root_type;
        in_.is_fresh = true;
        if (result<void> tables = read_tables(message, root_type); !tables) {
            return tables;
        }
        if (result<void> value = read_root(message, root, root_type); !value) {
            return value;
        }
        return record_reader{plans_.types, in_, objects_, gaps_, wires_}.read_all();
    };
    children_.begin_message();
    for (;;) {
        result<void> filled = attempt();
        if (!children_.end_attempt() || !filled) {
            return filled;
        }
        (this->*end_message_)(false);
    }
}

result<void> loader::read_tables(const frame& message, saved_type& root_type) {
    const std::uint64_t size = std::uint64_t{message.body.size()} + message.tables.size();
    in_.budget = {memory_limit(options_.limits, size), (gibibyte / 64) + (64 * size)};
    allowed_memory_ = in_.budget.memory;
    report_.begin();
    if (!status_) {
        return status_;
    }
    if (permanent_sections_ == step::running) {
        return make_error(errc::damaged, {"an earlier read was ended by an exception"});
    }
    in_.look_at({message.tables, message.offset + message.body.size()});
    section_table sections;
    // Strings and plain arrays take as much memory as file space, so the file's size pays for them.
    if (!in_.spend(size) || !sections.read(in_)) {
        return in_.failure();
    }
    if (permanent_sections_ == step::unread) {
        permanent_sections_ = step::running;
        if (!read_permanent_sections(sections)) {
            return status_ = in_.failure();
        }
        permanent_sections_ = step::read;
    }
    if (!(open(sections, section::root) &&
          schema_reader{in_, *schema_.get()}.read_lone_type(root_type) &&
          (in_.remaining() == 0 || in_.fail_damaged("a section is longer than its contents")) &&
          open(sections, section::updates) && objects_.read_updates() &&
          open(sections, section::objects) && objects_.read_new(message.body.size()))) {
        return in_.failure();
    }
    for (const any_object* const each : std::exchange(outside_, outside_.first(0))) {
        in_.objects.push_back(
            {object_ptr{const_cast<any_object*>(each)}, ~std::uint32_t{0}, decoder::stage::filled});
    }
    if (!(open(sections, section::ids) && ids_.read_section(in_, root_type.code) &&
          open(sections, section::wires) && wires_.read_section() &&
          open(sections, section::ports) && wires_.read_ports())) {
        return in_.failure();
    }
    return {};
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
        return (this->*retire_)();
    }
    // A file has nothing to retire, so the section can hold only a count of zero.
    std::size_t count = 0;
    return in_.get_count(count) &&
           (in_.remaining() == 0 ||
            in_.fail_damaged("it names an object that no earlier message has"));
}

bool loader::retire() {
    if (in_.owners.is_on) {
        const file_bytes listed = in_.rest();
        vector<ownership::node> leaving;
        if (!read_retired(&leaving)) {
            return false;
        }
        objects_.keep_still_owned(leaving);
        in_.look_at(listed);
    }
    return read_retired(nullptr);
}

bool loader::read_retired(vector<ownership::node>* listed) {
    std::size_t count = 0;
    if (!in_.get_count(count)) {
        return false;
    }
    for (object_id id = 0; count != 0; --count) {
        if (!objects_.get_earlier(id)) {
            return false;
        }
        if (listed != nullptr) {
            listed->push_back(ownership::object(id));
        } else {
            wires_.forget(in_.objects[id - 1].target.get());
            objects_.retire(id);
        }
    }
    for (std::size_t number = 0; in_.remaining() != 0;) {
        if (!in_.get_index(number, in_.arrays.size()) ||
            !(in_.arrays[number].is_in_use || in_.fail_damaged("it retires an array twice"))) {
            return false;
        }
        if (listed != nullptr) {
            listed->push_back(ownership::array(number));
        } else {
            arrays_.retire(number);
        }
    }
    return true;
}

result<void> loader::read_root(const frame& message, const root_target& root, saved_type& type) {
    const matcher::matched how =
        root.type == nullptr ? nullptr : plans_.match_value(type, *root.type);
    if (!how) {
        return how.error();
    }
    const bool drops_data = plans_.drops_data || objects_.drops_classes() ||
                            (root.type == nullptr && root.kept == nullptr);
    // If no data is dropped, every object will be reached, so a refused class can fail at once.
    if (!objects_.first_refusal() && !drops_data) {
        return objects_.first_refusal();
    }
    in_.owners.is_on = in_.owners.is_on || (drops_data && !in_.objects.empty());
    in_.begin({message.body, message.offset}, progress_listener{&options_.progress});
    if (root.type != nullptr
            ? !root.read(in_, root.place, *how)
            : !gaps_.data.read(type, root.kept == nullptr ? nullptr : &root.kept->value)) {
        return in_.failure(root.type != nullptr ? root.type->name : "");
    }
    if (root.kept != nullptr) {
        root.kept->source = schema_;
        root.kept->type = std::move(type);
    }
    in_.owners.close(ownership::root);
    return {};
}

result<void> loader::finish(const root_target& root) {
    if (!(in_.remaining() == 0 || in_.fail_damaged("bytes follow the last object")) ||
        (copy_arrays_ != nullptr && !(arrays_.*copy_arrays_)(options_.unknown == unknown::keep)) ||
        !in_.report()) {
        return in_.failure();
    }
    gaps_.data.end_message();
    ids_.attach(in_);
    if (scope_ == scope::file) {
        arrays_.release_unreached();
        objects_.release_unreached();
    }
    objects_.run_hooks();
    report_.finish();
    if (root.memory != nullptr) {
        *root.memory += allowed_memory_ - in_.budget.memory;
    }
    return {};
}

void loader::end_message(bool is_done) {
    if (is_done) {
        objects_.commit();
        arrays_.commit();
        permanent_sections_ = step::unread;
    } else {
        roll_back();
    }
    plans_.end_message();
}

void loader::end_stream_message(bool is_done) {
    for (std::size_t index = 0; is_done && index < objects_.new_count(); ++index) {
        objects_.new_at(index).is_new = false;
    }
    end_message(is_done);
    in_.owners.tidy();
    if (!watched_.empty() || !pins_.empty()) {
        renew_pins();
    }
}

void loader::forget_plans() {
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

void loader::roll_back() {
    children_.release_children();
    for (std::size_t index = 0; index < objects_.new_count(); ++index) {
        wires_.forget(objects_.new_at(index).target.get());
    }
    objects_.roll_back();
    arrays_.roll_back();
}

} // namespace keel::inline KEEL_ABI::detail
