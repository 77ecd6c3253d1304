#pragma once

#include <keel/patch/history.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/cold_call.hpp>
#include <keel/core/error.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/function_ref.hpp>
#include <keel/object/weak.hpp>
#include <keel/patch/history_recorder.hpp>
#include <keel/patch/outside_change.hpp>

#include <optional>
#include <utility>

namespace keel::inline KEEL_ABI {

namespace detail {

/// Runs the calls of one `keel::history`. It holds the root for each, refuses one that is made
/// inside another, and fires the signal.
class history_state {
public:
    history_state(const catalog& types, const root_source& root, bool is_object,
                  history_options options)
        : types_(types), options_(std::move(options)), root_(root),
          recorder_(*types_, root_, is_object, options_) {
        if (is_object) {
            root_object_ = observe(static_cast<const object_ptr*>(root.address)->get());
            root_.address = &held_root_;
        }
    }

    [[nodiscard]] const history_recorder& recorder() const noexcept { return recorder_; }

    result<void> run(bool needs_baseline, function_ref<result<void>(history_recorder&)> work) {
        if (is_busy_) {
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
    bool is_busy_ = false;
    bool should_end_merge_ = false;
};

void keel_retain(history_state& state) noexcept {
    state.owners.retain();
}

void keel_release(history_state& state) noexcept {
    if (state.owners.release()) {
        delete &state;
    }
}

} // namespace detail

history::history(const catalog& types, const detail::root_source& root, bool is_object,
                 const history_options& options)
    : state_(detail::counted_ptr<detail::history_state>::adopt(
          new detail::history_state{types, root, is_object, options})) {
    static_cast<void>(clear()); // `status` has the error
}

history& history::operator=(history&& other) noexcept {
    history earlier{std::move(other)};
    detail::swap_values(state_, earlier.state_);
    return *this;
}

history::~history() {
    if (state_.get() != nullptr) {
        state_.get()->abandon();
    }
}

detail::history_state& history::state() const noexcept {
    detail::expects(state_.get() != nullptr, "keel: this history has been moved from");
    return *state_.get();
}

result<void> history::status() const {
    return state().recorder().status();
}

result<void> history::record(std::string_view name, bool merges,
                             const detail::vector<const any_object*>* objects) {
    return state().run(true, [&](detail::history_recorder& recorder) {
        return recorder.commit(name, merges, objects);
    });
}

void history::end_merge() noexcept {
    state().end_merge();
}

result<void> history::undo() {
    return state().run(
        true, [](detail::history_recorder& recorder) { return recorder.undo_or_redo(true); });
}

result<void> history::redo() {
    return state().run(
        true, [](detail::history_recorder& recorder) { return recorder.undo_or_redo(false); });
}

std::size_t history::size() const noexcept {
    return state().recorder().steps().all().size();
}

std::size_t history::position() const noexcept {
    return state().recorder().steps().position();
}

std::string_view history::label(std::size_t index) const noexcept {
    return index < size() ? state().recorder().steps().all()[index]->label() : std::string_view{};
}

result<void> history::mark_saved() {
    return state().run(true,
                       [](detail::history_recorder& recorder) { return recorder.mark_saved(); });
}

bool history::is_saved() const noexcept {
    return state().recorder().steps().is_saved();
}

result<void> history::clear() {
    return state().run(false, [](detail::history_recorder& recorder) { return recorder.clear(); });
}

std::size_t history::memory() const noexcept {
    return state().recorder().steps().memory();
}

signal<history_event>& history::changed() noexcept {
    return state().changed;
}

} // namespace keel::inline KEEL_ABI
