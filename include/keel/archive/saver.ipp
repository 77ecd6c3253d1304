#pragma once

#include <keel/archive/saver.hpp>

#include <keel/archive/wire_saver.hpp>
#include <keel/codec/progress.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/slice.hpp>
#include <keel/format/datum.hpp>
#include <keel/format/datum_writer.hpp>
#include <keel/format/instance_support.hpp>
#include <keel/format/instances.hpp>
#include <keel/format/sections.hpp>

#include <cstdint>
#include <string_view>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

saver::saver(const catalog& types, const save_options& options, scope kind) noexcept
    : options_(&options), scope_(kind), records_(types, schema_, ids_, ports_) {
    out_.describer = &records_;
    out_.added = &schema_.added;
}

saver::~saver() {} // NOLINT(modernize-use-equals-default): GCC would warn of KEEL_NOINLINE

result<byte_buffer> saver::encode(const root_source& root, message_layout* layout) {
    // Handles in an unordered container are sorted by their objects' ids. If a pass changed those,
    // the next save would have another order. One more pass gives that order at once.
    for (bool has_given_ids = false;;) {
        encoder& out = begin({});
        out.layout = layout;
        if (layout != nullptr) {
            layout->clear();
        }
        const result<std::size_t> tables_start = write(out, root);
        if (!records_.instances.empty() && !tables_start) [[unlikely]] {
            if (records_.for_instances == record_writer::instance_rule::stop) {
                return collapse(root);
            }
            if (detail::exchange(has_twins_, false)) {
                roll_back();
                continue;
            }
        }
        if (!tables_start) {
            return tables_start.error();
        }
        if (ids_changed_ && ids_.keep_renamed_members()) [[unlikely]] {
            roll_back();
            continue;
        }
        const bool lacks_ids =
            out.has_link && options_->ids == ids::kept && !ids_.is_on() && !out.objects().empty();
        if (ids_.was_turned_on_late() || lacks_ids ||
            (!has_given_ids && ids_changed_ && records_.has_sorted_handles())) {
            has_given_ids = ids_changed_;
            roll_back();
            ids_.set_task(id_saver::task::give_ids);
            continue;
        }
        if (layout != nullptr) {
            layout->has_link = out.has_link;
        } else if (out.has_late_handles() && root.kept == nullptr && has_directories()) {
            if (const result<void> checked = check_weak_handles(out, root); !checked) {
                is_written_ = false;
                return checked.error();
            }
        }
        if (const result<stream_position> sealed = seal(out, *tables_start, {}); !sealed) {
            return sealed.error();
        }
        return std::move(out.buffer());
    }
}

result<byte_buffer> saver::collapse(const root_source& root) {
    out_.release_handles();
    ids_.begin(ids::all);
    return instance_support::find()->save(records_.types(), root, *options_, ids_.unfiled(),
                                          out_.may_be_refused);
}

bool saver::rename_twins() {
    instance_support* const support = instance_support::find();
    const id_record* const leader = find_id(*out_.objects()[0]);
    const id_file* const own_file = leader != nullptr ? file_of(*leader) : nullptr;
    id_list ids;
    for (const any_object* const each : records_.instances) {
        ids.push_back(find_id(*each));
    }
    // As for any id, an object from the root's own file has the first claim.
    id_index taken{ids};
    vector<any_object*> twins;
    for (const bool is_own : {true, false}) {
        for (std::size_t index = 0; index < ids.size(); ++index) {
            if (ids[index] != nullptr && (file_of(*ids[index]) == own_file) == is_own &&
                !taken.insert(index, hash_of(*ids[index]))) {
                twins.push_back(records_.instances[index]);
            }
        }
    }
    bool has_renamed = false;
    for (any_object* const each : twins) {
        has_renamed = (support != nullptr && support->rename(*each, {})) || has_renamed;
    }
    return has_renamed;
}

std::span<const std::byte> saver::write_listed_ids(const encoder& out) {
    listed_ids_.buffer().shorten(0);
    for (std::size_t place = 0; place < record_count(); ++place) {
        if (const id_record* const id = find_id(*out.objects()[place])) {
            id_buffer room;
            listed_ids_.put_varint(out.id_at(place) - 1);
            listed_ids_.put_string(text_of(*id, room));
        }
    }
    return span_of(listed_ids_.buffer());
}

encoder& saver::begin(stream_position at) {
    out_.restart(nesting{options_->limits.nesting});
    static_cast<void>(out_.buffer().extend(at.header()));
    out_.set_listener(progress_listener{&options_->progress});
    return out_;
}

result<std::size_t> saver::write(encoder& out, const root_source& root,
                                 slice<const numbered_object> updates) {
    is_written_ = false;
    far_.reset();
    records_.begin_message();
    updates_ = updates;
    using rule = record_writer::instance_rule;
    const bool is_file = out.use() == encoder::purpose::file;
    const bool may_collapse = is_file && out.layout == nullptr && root.kept == nullptr;
    records_.for_instances = options_->prefabs == prefabs::baked ? rule::leave_state_out
                             : may_collapse && instance_support::find() != nullptr
                                 ? rule::stop
                                 : rule::write_state;
    ports_.clear();
    // A stream's objects are known by the stream's numbers, and a clone's are new objects.
    ids_.begin(out.use() == encoder::purpose::file ? options_->ids : keel::ids::none);

    wires_.buffer().shorten(0);
    schema_.added.writing = added_alternatives::stage::values;
    write_root(out, root);
    if (out.layout != nullptr) {
        out.layout->root = {header_size, out.buffer().size()};
    }
    if (sent_root_ == nullptr || sent_root_ != root.type) {
        write_root_type(root);
    }
    ids_.note_root(std::to_integer<std::uint8_t>(*root_type_.buffer().data()),
                   out.objects().size());
    const bool has_more = out.has_pending() || !updates.empty() || !schema_.added.all().empty() ||
                          extension_ != nullptr;
    const bool needs_ports = has_more && write_objects(out, root, updates);
    if (is_file && records_.instances.size() > 1 && !out.failure && rename_twins()) [[unlikely]] {
        has_twins_ = true;
        out.fail(errc::pending, "two instances had one id");
    }
    if (records_.has_stubs && is_file && options_->ids == ids::none) [[unlikely]] {
        out.fail(errc::bad_value, "a file with instances needs its ids; save it without ids::none");
    }
    if (out.failure) {
        return *out.failure;
    }

    // With a negative `char` or `wchar_t`, those types are declared as signed, so that the value
    // keeps its number when it is loaded into a wider field.
    if (out.has_negative_character && !sent_signed_characters_) {
        sign_characters(out, root);
    }
    out.finish_weak_handles();

    const std::size_t tables_start = out.buffer().size();
    ids_changed_ = ids_.is_on() && complete_ids(out);
    schema_.write_definitions(out);
    put_section(out, section::root, root_type_.buffer());
    if ((has_more || ids_.is_on() || !out.assets().empty()) &&
        out.use() != encoder::purpose::copy) {
        write_object_tables(out);
        if (needs_ports) {
            records_.list_ports(out, updates);
        }
    }
    if (schema_.has_failed()) {
        return schema_.failure();
    }
    message_size_ = out.buffer().size() + wires_.buffer().size();
    is_written_ = true;
    return tables_start;
}

bool saver::write_objects(encoder& out, const root_source& root,
                          slice<const numbered_object> updates) {
    using stage = added_alternatives::stage;
    if (extension_ != nullptr) {
        extension_->write_first_records(out, records_);
    }
    if (!updates.empty()) {
        schema_.added.writing = stage::resent_objects;
        records_.write_updates(out, updates);
        schema_.added.writing = stage::values;
    }
    records_.write_new_objects(out);
    if (schema_.added.have_outgrown_stream() && !out.failure) {
        (this->*define_again_)(out, root);
    }
    if (extension_ != nullptr) {
        // The extension may give its records the definitions that have the sign.
        if (out.has_negative_character && !sent_signed_characters_ && !out.failure) {
            sign_characters(out, root);
        }
        extension_->end_records(out, records_);
    }
    schema_.added.writing = stage::constants;
    wire_saver wires{out, schema_, wires_};
    wires.others =
        records_.senders().empty() || root.kept != nullptr ? nullptr : far_targets_of(out);
    wires.write_all(records_.senders());
    return wires.needs_ports;
}

far_targets* saver::far_targets_of(const encoder& out) {
    if (!far_ && out.use() == encoder::purpose::file && out.layout == nullptr &&
        has_directories()) {
        far_ = make_box<far_targets>(out.objects().empty() ? nullptr : out.objects()[0]);
    }
    return far_.get();
}

result<void> saver::check_weak_handles(const encoder& out, const root_source& root) {
    const vector<directory_ptr> all = used_directories();
    far_targets* const others = all.empty() ? nullptr : far_targets_of(out);
    if (others == nullptr) {
        return {};
    }
    all[0].get()->name_weak_handles(records_.types(), root, out, *others);
    return others->report(*options_);
}

bool saver::complete_ids(encoder& out) {
    const auto class_name = [this](std::uint32_t index) { return schema_.class_name(index); };
    return ids_.complete({out.objects(), records_.definitions().data(), class_name});
}

void saver::write_last_sections(encoder& out) {
    if (const std::span<const std::byte> listed = list_ids(out); !listed.empty()) {
        write_instance_section(out, {listed});
    }
    // The reader may know these objects by definitions in which characters have no sign.
    binary_writer classes;
    for (std::size_t index = 0; out.has_negative_character && index < updates_.size(); ++index) {
        classes.put_varint(records_.define_class_of(*updates_[index].source));
    }
    write_section(out, section::classes, classes);
}

result<stream_position> saver::seal(encoder& out, std::size_t tables_start, stream_position at) {
    ports_.write(out);
    const std::uint64_t size = std::uint64_t{out.buffer().size()} + checksum_size;
    if (!is_allowed_size(size, options_->limits.size)) {
        return too_large(size, options_->limits.size);
    }
    if (const std::uint64_t needed = memory_needed(out, tables_start);
        needed > memory_limit(options_->limits, out.buffer().size())) {
        return too_much_memory(needed);
    }
    if (options_->progress && !options_->progress({progress::stage::encoding, size, size})) {
        return cancellation();
    }
    return seal_frame(out.buffer(), tables_start, at);
}

bool saver::end_file() noexcept {
    out_.release_handles();
    far_.reset();
    records_.end_file();
    ports_.clear();
    schema_.end_file();
    if (ids_.is_on()) {
        ids_.clear();
    }
    return is_written_;
}

void saver::forget_types() noexcept {
    schema_.forget_definitions();
    schema_.watched.clear();
    records_.forget_classes();
    sent_root_ = nullptr;
}

void saver::release_message() noexcept {
    constexpr std::size_t largest_kept = std::size_t{1} << 16U;
    out_.release_handles();
    if (out_.buffer().size() > largest_kept) {
        free_buffers();
    }
}

void saver::free_buffers() noexcept {
    encoder empty{nesting{0}};
    empty.describer = out_.describer;
    empty.added = out_.added;
    out_ = std::move(empty);
    object_classes_ = {};
    wires_ = {};
}

void saver::commit() noexcept {
    schema_.commit();
    define_again_ = &saver::define_again;
    sent_signed_characters_ = schema_.signs_characters;
}

void saver::roll_back() noexcept {
    schema_.roll_back();
    schema_.signs_characters = sent_signed_characters_;
    records_.forget_classes();
    sent_root_ = nullptr;
}

void saver::sign_characters(const encoder& out, const root_source& root) {
    schema_.signs_characters = true;
    if (define_again_ != nullptr) {
        (this->*define_again_)(out, root);
    } else {
        write_root_type(root);
    }
}

void saver::write_root(encoder& out, const root_source& root) {
    out.set_origin(encoder::origin::root);
    if (root.kept != nullptr) {
        datum_writer::write(out, root.kept->type, root.kept->value);
        ports_.add(root.kept->source);
    } else {
        if (root.check_order != nullptr) {
            root.check_order(out, root.address);
        }
        root.type->actions->write(out, root.address);
    }
    out.set_origin(encoder::origin::member);
}

void saver::write_root_type(const root_source& root) {
    root_type_.buffer().shorten(0);
    sent_root_ = nullptr;
    if (root.kept != nullptr) {
        schema_.write_type(root_type_, root.kept->type, root.kept->source);
        return;
    }
    schema_.write_type(root_type_, *root.type);
    // The type of an open variant changes with the values that it has held.
    if (scope_ == scope::stream && !schema_.added.is_written()) {
        schema_.watched.watch(*root.type->home);
        sent_root_ = root.type;
    }
}

void saver::define_again(const encoder& out, const root_source& root) {
    schema_.forget_definitions();
    write_root_type(root);
    records_.define_again(out, updates_);
}

void saver::write_object_tables(encoder& out) {
    object_classes_.buffer().shorten(0);
    for (const std::uint32_t definition : records_.definitions()) {
        object_classes_.put_varint(definition);
    }
    write_section(out, section::objects, object_classes_);
    write_section(out, section::wires, wires_);
    if (ids_.is_on() && out.layout == nullptr) {
        ids_.write(out);
    }
    if (out.use() == encoder::purpose::file && records_.has_stubs) {
        write_instance_section(out);
    }
    if (out.use() == encoder::purpose::file && !out.assets().empty()) {
        write_asset_keys(out);
    }
}

void saver::write_asset_keys(encoder& out) {
    name_list keys;
    for (const written_asset& each : out.assets()) {
        keys.push_back(
            {reinterpret_cast<const char*>(out.buffer().data()) + each.offset, each.size});
    }
    write_name_section(out, section::assets, keys);
}

std::uint64_t saver::memory_needed(encoder& out, std::size_t tables_start) const noexcept {
    const std::uint64_t size = out.buffer().size();
    // A load also counts what it builds from the tables.
    constexpr std::uint64_t table_factor = 64;
    return size + out.memory + (options_->limits.memory ? 0 : table_factor * (size - tables_start));
}

error saver::too_much_memory(std::uint64_t needed) {
    return make_error(errc::limit_exceeded,
                      {"loading it would take ", needed,
                       " bytes of memory, which is more than the limit allows; raise "
                       "limits.memory for both the save and the load"});
}

} // namespace keel::inline KEEL_ABI::detail
