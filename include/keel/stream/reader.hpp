#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/root_target.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/box.hpp>
#include <keel/core/config.hpp>
#include <keel/core/pinning.hpp>
#include <keel/core/result.hpp>
#include <keel/io/channels.hpp>

#include <concepts>
#include <utility>

namespace keel::inline KEEL_ABI {

/// Reads the messages that a `writer` wrote. It keeps each object alive until the writer says that
/// the original has been destroyed, because a later message may refer to it.
///
///     keel::reader in{types, socket};
///     while (keel::result<Spawn> next = in.read<Spawn>()) { ... }
class reader {
public:
    /// Refers to `from`, and follows it if it moves.
    KEEL_API reader(const catalog& types, byte_source& from, load_options options = {});

    /// Takes over a temporary source.
    template <std::derived_from<byte_source> Source>
    KEEL_PER_MODULE reader(const catalog& types, Source&& from, load_options options = {})
        : reader(types, detail::make_box<Source>(std::forward<Source>(from)), std::move(options),
                 detail::this_module) {}

    KEEL_API reader(reader&& other) noexcept;
    KEEL_NOINLINE KEEL_API reader& operator=(reader&& other) noexcept;
    KEEL_NOINLINE KEEL_API ~reader();

    /// The next message. The error is `errc::no_message` or `errc::partial_message` until all of it
    /// has come. A read that fails leaves the message there, to be read again or as another type.
    template <class T>
    result<T> read() {
        return detail::loaded_value<T>(
            [this](const detail::root_target& root) { return read_message(root); });
    }

    /// Passes over the next message. Later ones may still refer to its objects.
    KEEL_API result<void> skip();

private:
    class state;

    /// `home` is the module that has the code of `owned`.
    KEEL_API reader(const catalog& types, detail::box<byte_source> owned, load_options options,
                    detail::code_module& home);

    KEEL_API result<void> read_message(const detail::root_target& root);

    detail::pinning<detail::box<state>> state_;
};

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/stream/reader.ipp>
#endif
