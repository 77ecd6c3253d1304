#pragma once

#include <keel/core/result.hpp>

#include <keel/core/exchange.hpp>

namespace keel::inline KEEL_ABI::detail::bases {

/// An error, and the number of results that share it.
struct outcome::shared_error : error_type {
    counter owners;
};

outcome::outcome(error_type&& failure) : error_(new shared_error{std::move(failure), {}}) {}

outcome::outcome(const error_type& failure) : error_(new shared_error{failure, {}}) {}

outcome& outcome::operator=(const outcome& other) noexcept {
    outcome copy{other};
    detail::swap_values(error_, copy.error_);
    return *this;
}

void outcome::retain_error() const noexcept {
    static_cast<shared_error*>(error_)->owners.retain();
}

void outcome::release_error() const noexcept {
    if (auto* const shared = static_cast<shared_error*>(error_); shared->owners.release()) {
        delete shared;
    }
}

void outcome::fail_for_value() const {
    fail_assertion(concatenate({"keel: this result has no value: ", error_->message()}).c_str());
}

} // namespace keel::inline KEEL_ABI::detail::bases
