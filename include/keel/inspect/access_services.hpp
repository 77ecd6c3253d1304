#pragma once

#include <keel/codec/limits.hpp>
#include <keel/core/config.hpp>
#include <keel/inspect/access_options.hpp>
#include <keel/reflect/load_context.hpp>
#include <keel/value/conversion_services.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Gives a context and limits to the conversions on this thread, until it is destroyed.
class access_services final : public conversion_services {
public:
    access_services(const load_context& context, const limits& most) noexcept
        : context_(context), scope_(this) {
        bounds = &most;
    }

    explicit access_services(const access_options& options) noexcept
        : access_services(options.context, options.limits) {
        checks_ranges = options.checks_ranges;
        replaces_whole = options.replaces_whole;
    }

    [[nodiscard]] const load_context& context() const override { return context_; }

private:
    const load_context& context_;
    scope scope_;
};

} // namespace keel::inline KEEL_ABI::detail
