#pragma once

#include <keel/core/config.hpp>
#include <keel/instance/registry.hpp>

namespace keel::inline KEEL_ABI::detail {

/// The registry of the process. The first call makes it the `instance_support`.
KEEL_API instance_registry& provide_instance_registry() noexcept;

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/instance/services.ipp>
#endif
