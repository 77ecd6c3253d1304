#pragma once

#include <keel/catalog/catalog.hpp>
#include <keel/core/config.hpp>
#include <keel/engine/immortal.hpp>
#include <keel/engine/report.hpp>
#include <keel/value/print.hpp>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

namespace keel::inline KEEL_ABI {

/// Takes every thread's reports for as long as it is the newest that lives. Without one, or until
/// it has a sink, they go to stderr.
///
///     keel::reporter reports{types};
///     reports.add(keel::html_sink::create("log.html").value());
class reporter {
public:
    reporter() : reporter(catalog{}) {}

    /// Reports show the fields of the catalog's classes.
    explicit reporter(const catalog& types) : types_(types) {
        const std::lock_guard<std::recursive_mutex> lock{mutex()};
        older_ = std::exchange(newest, this);
        detail::report_taker.store(&take, std::memory_order_relaxed);
    }

    reporter(const reporter&) = delete;
    reporter& operator=(const reporter&) = delete;

    ~reporter() {
        const std::lock_guard<std::recursive_mutex> lock{mutex()};
        reporter** link = &newest;
        while (*link != this) {
            link = &(*link)->older_;
        }
        *link = older_;
    }

    /// The sink gets the reports from `least` up. It is kept here, and the reference is to that.
    template <std::derived_from<report_sink> Sink>
    Sink& add(Sink sink, severity least = severity::info) {
        auto kept = std::make_unique<Sink>(std::move(sink));
        Sink& added = *kept;
        const std::lock_guard<std::recursive_mutex> lock{mutex()};
        outlets_.push_back({std::move(kept), least});
        return added;
    }

private:
    struct outlet {
        std::unique_ptr<report_sink> sink;
        severity least;
    };

    static void list_fields(const class_info& info, const any_object& about,
                            report_record& record) {
        constexpr std::size_t longest = 200;
        record.class_name = info.name();
        for (const detail::shape* const level : detail::lineage_shapes(info)) {
            for (const std::span<const detail::field_shape> fields :
                 {level->fields, level->transient_fields}) {
                for (const detail::field_shape& field : fields) {
                    if (detail::inspector look; field.is_reachable()) {
                        record.fields.push_back(
                            {field.notes.name,
                             detail::printed(look.field({level, &about}, field), longest)});
                    }
                }
            }
        }
    }

    /// Whether `which` is a living reporter with at least `sinks` sinks.
    static bool lives(const reporter* which, std::size_t sinks) noexcept {
        const reporter* each = newest;
        while (each != nullptr && each != which) {
            each = each->older_;
        }
        return each != nullptr && each->outlets_.size() >= sinks;
    }

    /// False if the report is left for stderr.
    static bool take(report_record& record, const any_object* about) {
        if (std::exchange(is_reporting, true)) {
            return false;
        }
        struct scope {
            ~scope() { is_reporting = false; }
        } const inside;
        std::unique_lock<std::recursive_mutex> lock{mutex()};
        if (about != nullptr && newest != nullptr) {
            if (const class_info* const info = newest->types_->find(type_of(*about))) {
                lock.unlock(); // a getter may take a lock of its own
                list_fields(*info, *about, record);
                lock.lock();
            }
        }
        const reporter* const taker = newest;
        const std::size_t count = taker == nullptr ? 0 : taker->outlets_.size();
        // A sink may add another, or destroy the reporter.
        for (std::size_t index = 0; index < count && lives(taker, count); ++index) {
            if (record.level >= taker->outlets_[index].least) {
                taker->outlets_[index].sink->write(record);
            }
        }
        return count != 0;
    }

    /// Recursive, since a sink may call `exit`, which destroys a static reporter.
    static std::recursive_mutex& mutex() noexcept {
        return detail::immortal<std::recursive_mutex, reporter>();
    }

    static inline constinit reporter* newest = nullptr;
    /// A getter or a sink may report in turn.
    static inline constinit thread_local bool is_reporting = false;

    detail::shared_catalog types_;
    reporter* older_ = nullptr;
    std::vector<outlet> outlets_;
};

} // namespace keel::inline KEEL_ABI
