#pragma once

#include <keel/core/cold_call.hpp>
#include <keel/core/config.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/object/weak.hpp>
#include <keel/patch/history_outside_survey.hpp>
#include <keel/patch/history_recorder.hpp>
#include <keel/patch/history_state_count.hpp>
#include <keel/signal/signal.hpp>

#include <cstddef>
#include <optional>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Runs the calls of one `keel::history`. It holds the root for each, refuses one that is made
/// inside another, and fires the signal.
class history_state {
public:
    history_state(const catalog& types, const root_source& root, bool is_object,
                  history_options options)
        : types_(types), options_(std::move(options)), root_(root),
          recorder_(*types_, root_, is_object, options_, *this) {
        if (is_object) {
            root_object_ = observe(static_cast<const object_ptr*>(root.address)->get());
            root_.address = &held_root_;
        }
    }

    [[nodiscard]] const history_recorder& recorder() const noexcept { return recorder_; }

    result<void> run(bool needs_baseline, function_ref<result<void>(history_recorder&)> work) {
        if (is_busy_ || outside_depth_ != 0) {
            return make_error(errc::pending,
                              {"the history is in the middle of another call; use it after that "
                               "has returned, or from its changed() signal"});
        }
        if (result<void> status = needs_baseline ? recorder_.status() : result<void>{}; !status) {
            return status;
        }
        const counted_ptr<history_state> self{this};
        result<void> status;
#if defined(__cpp_exceptions)
        try {
            status = run_with_root(work);
        } catch (...) {
            announce();
            throw;
        }
#else
        status = run_with_root(work);
#endif
        announce();
        return status;
    }

    void end_merge() noexcept {
        if (is_busy_) {
            should_end_merge_ = true;
        } else {
            recorder_.end_merge();
        }
    }

    /// These enclose an outside change of the objects. Those that run inside it count as part of
    /// it.
    void begin_outside_change(const vector<object_ptr>& objects) {
        ++outside_depth_;
        run_hiding_cold_calls([&] { recorder_.watch(outside_, objects); });
    }

    void end_outside_change() {
        if (--outside_depth_ == 0) {
            const outside_survey survey = detail::exchange(outside_, {});
            const bool was_busy = is_busy_;
            const struct busy {
                bool& flag;
                bool before;
                ~busy() { flag = before; }
            } guard{is_busy_, was_busy};
            is_busy_ = true;
            run_hiding_cold_calls([&] { recorder_.absorb(survey, was_busy); });
        }
    }

    /// The history that owned it has been destroyed, or assigned to.
    void abandon() noexcept { recorder_.is_abandoned = true; }

    signal<history_event> changed;
    counter owners;

private:
    result<void> run_with_root(function_ref<result<void>(history_recorder&)> work) {
        const struct busy {
            history_state& state;
            ~busy() {
                state.held_root_ = {};
                state.is_busy_ = false;
                if (detail::exchange(state.should_end_merge_, false)) {
                    state.recorder_.end_merge();
                }
            }
        } guard{*this};
        is_busy_ = true;
        if (root_object_.get() != nullptr) {
            held_root_ = object_ptr::adopt(root_object_.get()->lock());
            if (held_root_.get() == nullptr) {
                return make_error(errc::bad_value, {"the history's root has been destroyed"});
            }
        }
        return hide_cold_calls([&] { return work(recorder_); });
    }

    void announce() {
        if (const std::optional<history_event> event = detail::exchange(recorder_.event, {});
            event && !recorder_.is_abandoned) {
            changed(*event);
        }
    }

    shared_catalog types_;
    history_options options_;
    root_source root_;
    /// If the root is an object: a weak handle to it, and during a call the root value.
    weak_ptr root_object_;
    object_ptr held_root_;
    history_recorder recorder_;
    outside_survey outside_;
    std::size_t outside_depth_ = 0;
    bool is_busy_ = false;
    bool should_end_merge_ = false;
};

} // namespace keel::inline KEEL_ABI::detail

#if KEEL_INCLUDE_BODIES
#include <keel/patch/history_state.ipp>
#endif
