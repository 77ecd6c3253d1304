#pragma once

#include <keel/archive/far_targets.hpp>
#include <keel/archive/id_saver.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/record_writer.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/span_of.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/schema_writer.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace keel::inline KEEL_ABI::detail {

/// Builds messages: the root value, a record for each object that it owns, and then the tables. A
/// file and a clone are one message each. For a stream it remembers the definitions already sent.
///
/// A message takes `begin`, `write` and `seal`, and in a stream then `commit` or `roll_back`.
class saver {
public:
    /// A saver for files may be used for one file after another. See `file_saver`.
    enum class scope { file, stream };

    /// Lets a stream's writer add records of its own, and see all the others.
    class extension {
    public:
        /// Called when the root has been written.
        virtual void write_first_records(encoder& out, record_writer& records) = 0;
        /// Called when every object has its number, and before the wires are written.
        virtual void end_records(encoder& out, record_writer& records) = 0;

    protected:
        ~extension() = default;
    };

    /// `added` takes part in every later message.
    void extend(extension& added) noexcept { extension_ = &added; }

    /// It refers to `types` and `options`.
    KEEL_COLD KEEL_NOINLINE KEEL_API saver(const catalog& types, const save_options& options,
                                           scope kind = scope::file) noexcept;
    saver(const saver&) = delete;
    saver& operator=(const saver&) = delete;
    KEEL_COLD KEEL_NOINLINE KEEL_API ~saver();

    /// Does all the steps for a file.
    result<byte_buffer> save(const root_source& root) {
        result<byte_buffer> bytes = encode(root);
        if (bytes) {
            ids_.commit();
        }
        return bytes;
    }

    /// The same for a save that may still fail. The caller commits the `ids` if it does not. With a
    /// `layout`, the bytes are for a snapshot, and have no Ids section.
    KEEL_NOINLINE KEEL_API result<byte_buffer> encode(const root_source& root,
                                                      message_layout* layout = nullptr);

    /// Starts a message, with room for its header. The encoder is the saver's own.
    KEEL_API encoder& begin(stream_position at);

    /// Writes the body and the tables, and returns where the tables start. `updates` are objects
    /// that an earlier message carried, and that are sent again.
    KEEL_NOINLINE KEEL_API result<std::size_t>
    write(encoder& out, const root_source& root,
          slice<const numbered_object> updates = no_updates());

    /// For a stream, just before `seal`: appends the Instances and Classes sections.
    void end_stream_tables(encoder& out) {
        if (has_met_instance_ || !records_.instances.empty() || out.has_negative_character)
            [[unlikely]] {
            write_last_sections(out);
        }
    }

    /// Checks the limits, adds the header and the checksums, and returns the position after the
    /// message.
    KEEL_API result<stream_position> seal(encoder& out, std::size_t tables_start,
                                          stream_position at);

    /// Called between a stream's messages. If a plugin has been unloaded, every type is defined
    /// again when it is next used, because a new plugin may have other types at the same addresses.
    void forget_unloaded_types() noexcept {
        if (!is_current()) [[unlikely]] {
            forget_types();
        }
    }

    /// False once a plugin has been unloaded whose types it has met.
    [[nodiscard]] bool is_current() const noexcept { return !schema_.watched.has_unloaded(); }

    /// These two enclose each file. `end_file` releases what the file has made it hold, and says
    /// whether the saver can be used again. It cannot after a failure.
    void begin_file(const save_options& options) noexcept {
        options_ = &options;
        is_written_ = false;
        schema_.begin_file();
    }

    [[nodiscard]] KEEL_API bool end_file() noexcept;

    /// The memory of what it remembers of schemas, and the size of the last message, in bytes.
    [[nodiscard]] std::size_t plans_size() const noexcept { return schema_.remembered_size(); }
    [[nodiscard]] std::size_t message_size() const noexcept { return message_size_; }

    /// Releases what a stream's message has made it hold, with its memory if the message was large.
    KEEL_API void release_message() noexcept;

    /// One of these ends each message of a stream, by whether it was sent.
    KEEL_API void commit() noexcept;
    KEEL_COLD KEEL_NOINLINE KEEL_API void roll_back() noexcept;

    /// Whether the last file may have a value that only `try_loading` can check.
    [[nodiscard]] bool may_be_refused() const noexcept { return out_.may_be_refused; }

    /// The persistent ids of the last file.
    [[nodiscard]] id_saver& ids() noexcept { return ids_; }

    /// The objects of the last file, by their numbers there. They live at least until `end_file`.
    [[nodiscard]] slice<const any_object* const> objects() const noexcept { return out_.objects(); }

    /// Hands over the `record_classes` of the last file.
    void take_classes(vector<std::uint32_t>& into) noexcept { records_.take_definitions(into); }

    /// The objects inside an instance are known by their ids, which a copy and a stream otherwise
    /// lack. So from the first instance on, this gives the place and the id of each of a message's
    /// new objects that has one.
    std::span<const std::byte> list_ids(const encoder& out) {
        has_met_instance_ =
            !records_.instances.empty() || (has_met_instance_ && scope_ == scope::stream);
        return has_met_instance_ ? write_listed_ids(out) : span_of(listed_ids_.buffer()).first(0);
    }

    /// How many new objects the last message had.
    [[nodiscard]] std::size_t record_count() const noexcept {
        return records_.definitions().size();
    }

    /// What the Objects and Wires sections say. A message with `purpose::copy` lacks those
    /// sections.
    [[nodiscard]] slice<const std::uint32_t> record_classes() const noexcept {
        return {records_.definitions().data(), record_count()};
    }
    [[nodiscard]] std::span<const std::byte> wire_section() noexcept {
        return {wires_.buffer().data(), wires_.buffer().size()};
    }

private:
    // GCC 16's default span has a "unique" symbol, which would keep a plugin from being unloaded.
    static slice<const numbered_object> no_updates() noexcept {
        return {static_cast<const numbered_object*>(nullptr), std::size_t{0}};
    }

    KEEL_COLD KEEL_API std::span<const std::byte> write_listed_ids(const encoder& out);
    KEEL_NOINLINE KEEL_API void write_last_sections(encoder& out);

    /// Has the `instance_support` write the file. The saver then has no `objects`.
    KEEL_COLD inline result<byte_buffer> collapse(const root_source& root);

    /// Renames each instance that has the id of another, as when a file was loaded twice, so that
    /// the objects inside it keep their relation to it. True if there was any.
    KEEL_COLD inline bool rename_twins();

    inline void write_root(encoder& out, const root_source& root);

    /// Replaces `root_type_`. It comes after the value, which may add alternatives to it.
    KEEL_NOINLINE inline void write_root_type(const root_source& root);

    /// Gives this message's types new definitions, because those that the stream has sent no longer
    /// describe the values.
    KEEL_COLD inline void define_again(const encoder& out, const root_source& root);

    KEEL_COLD KEEL_API void forget_types() noexcept;

    /// Writes the records and the wires' constants. It returns whether the Ports section is needed.
    KEEL_NOINLINE inline bool write_objects(encoder& out, const root_source& root,
                                            slice<const numbered_object> updates);

    /// `far_`, which is made on first use in each pass. It is null unless the bytes are for a file
    /// and the process has a cache.
    inline far_targets* far_targets_of(const encoder& out);

    /// Reports the weak handles that lead into other placed files. See `save_options::dropped`.
    KEEL_COLD inline result<void> check_weak_handles(const encoder& out, const root_source& root);

    /// Gives ids to the objects that lack them. See `id_saver::complete`.
    KEEL_NOINLINE inline bool complete_ids(encoder& out);

    /// Appends the sections that follow the Root section.
    KEEL_NOINLINE inline void write_object_tables(encoder& out);

    /// Lists the keys of the assets that the file uses, so that tools need not load it to see them.
    KEEL_COLD inline static void write_asset_keys(encoder& out);

    /// What a load would count against `limits::memory`. The save is refused if the load would be.
    [[nodiscard]] inline std::uint64_t memory_needed(encoder& out,
                                                     std::size_t tables_start) const noexcept;
    KEEL_COLD inline static error too_much_memory(std::uint64_t needed);

    KEEL_COLD inline void sign_characters(const encoder& out, const root_source& root);
    KEEL_COLD inline void free_buffers() noexcept;

    const save_options* options_;
    scope scope_;
    extension* extension_ = nullptr;
    schema_writer schema_;
    id_saver ids_;
    port_saver ports_;
    record_writer records_;
    encoder out_{nesting{0}};
    /// The contents of the Root, Objects and Wires sections.
    binary_writer root_type_;
    binary_writer object_classes_;
    binary_writer wires_;
    binary_writer listed_ids_;
    /// The objects that this message sends again.
    slice<const numbered_object> updates_ = no_updates();
    bool has_met_instance_ = false;
    /// Whether the last `write` has stopped because it renamed some instance.
    bool has_twins_ = false;
    /// In a stream: the type that `root_type_` holds, if a later message can use it as it is.
    const shape* sent_root_ = nullptr;
    box<far_targets> far_;
    std::size_t message_size_ = 0;
    /// Whether the last `write` succeeded.
    bool is_written_ = false;
    /// Whether the last `write` gave some object another id than it was sorted by.
    bool ids_changed_ = false;
    /// Null until a stream has sent a message, so that only programs with streams contain its code.
    decltype(&saver::define_again) define_again_ = nullptr;
    bool sent_signed_characters_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/saver.ipp>
#endif
