#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/pinning.hpp>
#include <keel/core/result.hpp>
#include <keel/io/channels.hpp>
#include <keel/object/cast.hpp>

#include <concepts>
#include <utility>

namespace keel::inline KEEL_ABI {

/// Writes a stream of messages. A class's definition, an object and a shared array are each sent
/// once, with the first message that reaches them. The writer keeps no object alive.
///
///     keel::writer out{types, socket};
///     keel::result<void> sent = out.write(Spawn{.what = crate, .at = {1, 0, 2}});
class writer {
public:
    /// Refers to `to`, and follows it if it moves.
    KEEL_API writer(const catalog& types, byte_sink& to, save_options options = {});

    /// Takes over a temporary sink.
    template <std::derived_from<byte_sink> Sink>
    KEEL_PER_MODULE writer(const catalog& types, Sink&& to, save_options options = {})
        : writer(types, detail::make_box<Sink>(std::forward<Sink>(to)), std::move(options),
                 detail::this_module) {}

    KEEL_API writer(writer&& other) noexcept;
    KEEL_NOINLINE KEEL_API writer& operator=(writer&& other) noexcept;
    KEEL_NOINLINE KEEL_API ~writer();

    /// Sends one message, of any type that a field may have. An object that is the message, or an
    /// element of it, is sent each time with its present fields. One in a struct's field is sent
    /// only once.
    ///
    /// If the value cannot be saved, nothing is sent and the stream goes on. Once the sink has
    /// failed, every write fails.
    template <class T>
    result<void> write(const T& value) {
        return write_message(detail::root_source::of(value));
    }

    /// Makes the next message carry the fields and wires of an object that was sent before. The
    /// reader loads them into the copy that it has.
    template <detail::keel_class T>
    void resend(const T& object) {
        resend_object(detail::whole_of(object));
    }

    /// Makes the next message carry what has changed in every living object that was sent before.
    /// The reader writes just that into its copies, and calls their `on_changed`.
    ///
    /// From the first call on, both ends keep the saved bytes of each object to compare with. That
    /// call sends the objects whole, unless the writer has the option `track_changes`.
    KEEL_API void resend_changes() noexcept;

private:
    class state;

    /// `home` is the module that has the code of `owned`.
    KEEL_API writer(const catalog& types, detail::box<byte_sink> owned, save_options options,
                    detail::code_module& home);

    KEEL_API result<void> write_message(const detail::root_source& root);
    KEEL_API void resend_object(any_object& object);

    detail::pinning<detail::box<state>> state_;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/stream/writer.ipp>
#endif
