#pragma once

#include <keel/engine/reporter.hpp>

#include <keel/catalog/lookup.hpp>
#include <keel/core/box.hpp>
#include <keel/core/module_links.hpp>
#include <keel/core/slice.hpp>
#include <keel/core/vector.hpp>
#include <keel/engine/immortal.hpp>
#include <keel/value/inspector.hpp>
#include <keel/value/print.hpp>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <string>

namespace keel::inline KEEL_ABI {
namespace detail {

/// Gives the record the object's saved name and its fields.
KEEL_COLD inline void list_fields(const class_info& info, const any_object& about,
                                  report_record& record) {
    constexpr std::size_t longest = 200;
    record.class_name = info.name();
    record.fields.clear();
    for (const shape* const level : lineage_shapes(info)) {
        for (const slice<const field_shape> fields : {level->fields, level->transient_fields}) {
            for (const field_shape& field : fields) {
                if (inspector look; field.is_reachable()) {
                    record.fields.push_back({std::string{field.notes.name},
                                             printed(look.field({level, &about}, field), longest)});
                }
            }
        }
    }
}

/// The same code in this module's copy of its category, if that is keel's or a standard one. A
/// plugin's copy would not compare equal, and would be unloaded with the plugin.
inline std::error_code with_own_category(std::error_code code) noexcept {
    for (const std::error_category* const own :
         {&to_error_code(errc::damaged).category(), &std::generic_category(),
          &std::system_category()}) {
        if (std::string_view{own->name()} == code.category().name()) {
            return {code.value(), *own};
        }
    }
    return code;
}

} // namespace detail

/// A reporter's sinks, as the runtime lists them.
class reporter::state : public detail::reporter_service {
public:
    explicit state(const catalog& types) noexcept : types_(types) {
        home = &detail::this_module;
        take = &take_report;
    }

    void add(detail::box<report_sink> sink, severity least, detail::code_module& sink_home) {
        detail::box<entry> added{new entry{*this, sink_home, std::move(sink), least}};
        added->unloading.on_unload(sink_home, &remove_entry, added.get());
        const guard held{mutex_};
        entries_.push_back(std::move(added));
    }

    /// Waits for a report that another thread is writing, and destroys the sinks.
    void close() noexcept {
        detail::vector<detail::box<entry>> closed;
        const guard held{mutex_};
        detail::runtime::unlist(detail::service_kind::reporter, *this);
        is_closed_ = true;
        closed.swap(entries_);
    }

    void release() noexcept {
        if (owners.fetch_sub(1, std::memory_order_acq_rel) == 1) {
            delete this;
        }
    }

private:
    using guard = std::unique_lock<std::recursive_mutex>;

    /// One sink.
    struct entry {
        state& owner;
        detail::code_module& home;
        detail::box<report_sink> sink;
        severity least;
        detail::module_links unloading = {};

        ~entry() {
            const detail::module_pin running = unloading.cancel_callback();
            sink.reset();
        }
    };

    static void remove_entry(void* target) noexcept {
        state& self = static_cast<entry*>(target)->owner;
        detail::box<entry> removed;
        const guard held{self.mutex_};
        for (detail::box<entry>& each : self.entries_) {
            if (each.get() == target) {
                removed.reset(each.release());
                detail::erase_element(self.entries_, each);
                break;
            }
        }
    }

    static answer take_report(reporter_service& service, report_record& record,
                              const any_object* about) {
        const struct scope {
            state& self;
            ~scope() { self.release(); }
        } owner{static_cast<state&>(service)};
        return owner.self.write(record, about);
    }

    /// Whether some sink takes reports of this level, or else there is none and stderr does.
    [[nodiscard]] bool is_shown(severity level) const noexcept {
        for (const detail::box<entry>& each : entries_) {
            if (level >= each->least) {
                return true;
            }
        }
        return entries_.empty() && !is_closed_;
    }

    answer write(report_record& record, const any_object* about) {
        record.code = detail::with_own_category(record.code);
        guard held{mutex_};
        if (const class_info* const info = about != nullptr && is_shown(record.level)
                                               ? types_->find(type_of(*about))
                                               : nullptr) {
            held.unlock(); // a getter may take a lock of its own
            detail::list_fields(*info, *about, record);
            held.lock();
        }
        if (is_closed_) {
            return answer::is_closed;
        }
        // A sink may add another, or destroy the reporter.
        const std::size_t count = entries_.size();
        for (std::size_t index = 0; index < count && index < entries_.size(); ++index) {
            if (const entry& each = *entries_[index]; record.level >= each.least) {
                // The sink may release the last pin of its own module.
                const detail::module_pin running = detail::module_pin::during_call(each.home);
                each.sink->write(record);
            }
        }
        return count != 0 ? answer::written : answer::has_no_sink;
    }

    /// All of a module's reporters share it. It is recursive, because a sink may call `exit`, which
    /// destroys a static reporter.
    std::recursive_mutex& mutex_ = detail::immortal<std::recursive_mutex, state>();
    detail::shared_catalog types_;
    detail::vector<detail::box<entry>> entries_;
    bool is_closed_ = false;
};

reporter::reporter() : reporter(catalog{}) {}

reporter::reporter(const catalog& types) : state_(new state{types}) {
    detail::runtime::access{}.add(detail::service_kind::reporter, *state_);
}

reporter::~reporter() {
    state_->close();
    state_->release();
}

void reporter::adopt(report_sink* sink, severity least, detail::code_module& home) {
    state_->add(detail::box<report_sink>{sink}, least, home);
}

} // namespace keel::inline KEEL_ABI
