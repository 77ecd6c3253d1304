#pragma once

#include <keel/archive/root_source.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/codec/binary.hpp>
#include <keel/core/config.hpp>
#include <keel/core/counter.hpp>
#include <keel/core/result.hpp>
#include <keel/patch/edited_root.hpp>
#include <keel/patch/options.hpp>
#include <keel/patch/snapshot.hpp>
#include <keel/reflect/entries.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace keel::inline KEEL_ABI {

class patch;

namespace detail {

struct patch_data;

KEEL_API void keel_retain(const patch_data& data) noexcept;
KEEL_API void keel_release(const patch_data& data) noexcept;

KEEL_API result<patch> diff_root(const snapshot& before, const root_source& root,
                                 const snapshot_options& options);
KEEL_API result<void> apply_to_root(const catalog& types, const patch& change,
                                    const root_source& root, bool is_const,
                                    const apply_options& options);

} // namespace detail

/// The difference between two states of a graph, by object id and field name. It keeps no object
/// alive and no plugin loaded. It never changes, and copies are cheap. It can be saved, and sent in
/// a stream, like any other value.
///
///     const keel::patch change = keel::diff(before, level).value();
///     keel::apply(types, change.inverse(), level).value();
class patch {
public:
    /// One that changes nothing.
    patch() = default;

    /// Whether it has no changes.
    [[nodiscard]] KEEL_API bool empty() const noexcept;

    /// The patch that leads back.
    [[nodiscard]] patch inverse() const noexcept { return {data_, !is_inverse_}; }

    /// The `snapshot::fingerprint` of the state that it starts from. That of the state which it
    /// leads to is `inverse().base()`.
    [[nodiscard]] KEEL_API std::uint64_t base() const noexcept;

    /// A line for each change, for people: `Door-3k7x2m9qa4bcd.speed: 90 -> 3`.
    [[nodiscard]] KEEL_API std::string text() const;

    template <std::same_as<patch> Self>
    friend constexpr auto describe(tag<Self>) {
        return keel::members(keel::named("keel.patch"),
                             keel::codec(&Self::template to_saved<std::uint8_t>,
                                         &Self::template from_saved<std::uint8_t>));
    }

    /// For keel's own code.
    patch(detail::counted_ptr<const detail::patch_data> data, bool is_inverse) noexcept
        : data_(static_cast<decltype(data)&&>(data)), is_inverse_(is_inverse) {}

    friend const detail::patch_data* keel_patch_data(const patch& change) noexcept {
        return change.data_.get();
    }
    friend bool keel_is_inverse(const patch& change) noexcept { return change.is_inverse_; }

private:
    [[nodiscard]] KEEL_API detail::binary_writer write() const;
    KEEL_API static result<patch> read(std::string_view bytes);

    /// These two are templates so that only a program that saves a patch compiles the vector.
    template <class Byte>
    [[nodiscard]] std::vector<Byte> to_saved() const {
        detail::binary_writer out = write();
        const auto* const first = reinterpret_cast<const Byte*>(out.buffer().data());
        return {first, first + out.buffer().size()};
    }

    template <class Byte>
    static result<patch> from_saved(const std::vector<Byte>& bytes) {
        return read({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }

    detail::counted_ptr<const detail::patch_data> data_;
    bool is_inverse_ = false;
};

/// The patch that leads from one snapshot to another.
[[nodiscard]] KEEL_API result<patch> diff(const snapshot& before, const snapshot& after,
                                          const snapshot_options& options = {});

/// The patch that leads from a snapshot to the graph as it is now.
template <class T>
[[nodiscard]] result<patch> diff(const snapshot& before, const T& root,
                                 const snapshot_options& options = {}) {
    return detail::diff_root(before, detail::edited_root<const T>{root}.source(), options);
}

/// Makes the patch's changes in a graph, in place. That may be the graph that the patch was taken
/// from, or any with the same ids. On an error nothing has changed.
template <class T>
result<void> apply(const catalog& types, const patch& change, T& root,
                   const apply_options& options = {}) {
    static_assert(detail::edited_root<T>::require_changeable());
    return detail::apply_to_root(types, change, detail::edited_root<T>{root}.source(),
                                 detail::edited_root<T>::is_const, options);
}

} // namespace keel::inline KEEL_ABI

#if KEEL_INCLUDE_BODIES
#include <keel/patch/patch.ipp>
#endif
