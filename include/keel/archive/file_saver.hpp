#pragma once

#include <keel/archive/options.hpp>
#include <keel/archive/plan_cache.hpp>
#include <keel/archive/root_source.hpp>
#include <keel/archive/saver.hpp>
#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Provides the `saver` for one file or one clone. If an earlier call has left a saver for this
/// catalog and this type of root in a `plan_cache`, it uses that one. Otherwise it makes a new one.
///
///     const file_saver out{types, options, root};
///     result<byte_buffer> bytes = out->save(root);
class file_saver {
public:
    /// It refers to `types` and `options`.
    KEEL_API file_saver(const catalog& types, const save_options& options, const root_source& root,
                        plan_kind kind = plan_kind::file_saver);

    /// Releases all that the saver holds of the saved value.
    KEEL_API ~file_saver();

    file_saver(const file_saver&) = delete;
    file_saver& operator=(const file_saver&) = delete;

    saver& operator*() const noexcept { return *saver_; }
    saver* operator->() const noexcept { return saver_; }

private:
    struct entry;

    plan_lease lease_;
    saver* saver_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/archive/file_saver.ipp>
#endif
