#pragma once

#include <keel/archive/id_saver.hpp>
#include <keel/archive/options.hpp>
#include <keel/archive/record_writer.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/byte_buffer.hpp>
#include <keel/codec/encoder.hpp>
#include <keel/core/config.hpp>
#include <keel/core/result.hpp>
#include <keel/core/vector.hpp>
#include <keel/format/frame.hpp>
#include <keel/format/schema_writer.hpp>

#include <cstddef>

namespace keel::inline KEEL_ABI::detail {

/// Builds messages: the root value, a record for each object that it owns, and then the tables. A
/// file and a clone are one message each. For a stream it remembers the definitions already sent.
///
/// A message takes `begin`, `write` and `seal`, and in a stream then `commit` or `roll_back`.
class saver {
public:
    /// It refers to both arguments.
    KEEL_NOINLINE KEEL_API saver(const catalog& types, const save_options& options) noexcept;
    saver(const saver&) = delete;
    saver& operator=(const saver&) = delete;
    KEEL_NOINLINE KEEL_API ~saver();

    /// Does all the steps for a file.
    result<byte_buffer> save(const root_source& root) {
        result<byte_buffer> bytes = encode(root);
        if (bytes) {
            ids_.commit();
        }
        return bytes;
    }

    /// The same for a save that may still fail. The caller commits the `ids` if it does not.
    /// `objects`, unless it is null, receives a copy of `encoder::objects`.
    KEEL_NOINLINE KEEL_API result<byte_buffer> encode(const root_source& root,
                                                      vector<const any_object*>* objects = nullptr);

    /// Starts a message, with room for its header.
    KEEL_NOINLINE KEEL_API encoder begin(stream_position at);

    /// Writes the body and the tables, and returns where the tables start. `updates` are objects
    /// that an earlier message carried, and that are sent again.
    KEEL_NOINLINE KEEL_API result<std::size_t> write(encoder& out, const root_source& root,
                                                     const vector<numbered_object>& updates = {});

    /// Checks the limits, adds the header and the checksums, and returns the position after the
    /// message.
    KEEL_API result<stream_position> seal(encoder& out, std::size_t tables_start,
                                          stream_position at);

    /// Called between a stream's messages. If a plugin has been unloaded, every type is defined
    /// again when it is next used, because a new plugin may have other types at the same addresses.
    KEEL_API void forget_unloaded_types() noexcept;

    /// One of these ends each message of a stream, by whether it was sent.
    KEEL_API void commit() noexcept;
    KEEL_COLD KEEL_API void roll_back() noexcept;

    /// The persistent ids of the last file.
    [[nodiscard]] id_saver& ids() noexcept { return ids_; }

    /// How many new objects the last message had.
    [[nodiscard]] std::size_t record_count() const noexcept {
        return records_.definitions().size();
    }

private:
    inline void write_root(encoder& out, const root_source& root);

    /// Replaces what `type` holds. It comes after the value, which may add alternatives to it.
    KEEL_NOINLINE inline void write_root_type(binary_writer& type, const root_source& root);

    /// Gives this message's types new definitions, because those that the stream has sent no longer
    /// describe the values.
    KEEL_COLD inline void define_again(const encoder& out, const root_source& root,
                                       binary_writer& root_type);

    inline void write_tables(encoder& out, binary_writer& root_type, binary_writer& wires);

    /// Lists the keys of the assets that the file uses, so that tools need not load it to see them.
    KEEL_COLD inline static void write_asset_keys(encoder& out);

    /// Refuses a message that a load with the same limits would refuse.
    [[nodiscard]] inline result<void> check_memory(encoder& out, std::size_t tables_start) const;

    const save_options& options_;
    schema_writer schema_;
    id_saver ids_;
    port_saver ports_;
    record_writer records_;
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
