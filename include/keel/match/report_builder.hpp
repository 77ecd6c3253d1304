#pragma once

#include <keel/codec/address_map.hpp>
#include <keel/core/config.hpp>
#include <keel/core/text.hpp>
#include <keel/core/vector.hpp>
#include <keel/match/report.hpp>

namespace keel::inline KEEL_ABI::detail {

/// Collects the findings of one message, and gives them to the user's `load_report` once the load
/// has succeeded. It does nothing if the user asked for no report.
class report_builder {
public:
    /// `wanted` may be null.
    explicit report_builder(load_report* wanted) noexcept : wanted_(wanted) {}

    [[nodiscard]] bool is_wanted() const noexcept { return wanted_ != nullptr; }

    /// Sends the findings of later messages to another report, or to none.
    void redirect(load_report* wanted) noexcept { wanted_ = wanted; }

    /// Forgets all findings, at the start of an attempt to read a message.
    void begin() noexcept {
        if (is_wanted()) {
            clear();
        }
    }

    /// Counts one finding. `key` is any address that stands for its kind and name, so that the name
    /// is put together only once.
    void count(const void* key, load_report::kind what, bool is_kept, text_parts name) {
        if (is_wanted()) {
            add(key, what, is_kept, name);
        }
    }

    /// Adds a finding that has no address to stand for it. Those with one name are counted
    /// together.
    void add_named(load_report::kind what, std::string name) {
        if (is_wanted()) {
            entries_.push_back({what, static_cast<std::string&&>(name), 1, false});
        }
    }

    /// Sorts the findings into the user's report.
    void finish() {
        if (!entries_.empty()) {
            publish();
        }
    }

private:
    KEEL_COLD KEEL_NOINLINE KEEL_API void add(const void* key, load_report::kind what, bool is_kept,
                                              text_parts name);
    KEEL_NOINLINE KEEL_API void clear() noexcept;
    KEEL_COLD KEEL_API void publish();

    load_report* wanted_;
    vector<load_report::entry> entries_;
    /// For each key, the index of its entry plus one.
    address_map numbers_;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/match/report_builder.ipp>
#endif
