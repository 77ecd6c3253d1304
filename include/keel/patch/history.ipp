#pragma once

#include <keel/patch/history.hpp>

#include <keel/core/assertion.hpp>
#include <keel/core/exchange.hpp>
#include <keel/patch/history_state.hpp>
#include <keel/patch/history_undoer.hpp>
#include <keel/patch/outside_change.hpp>

#include <utility>

namespace keel::inline KEEL_ABI {

history::history(const catalog& types, const detail::root_source& root, bool is_object,
                 const history_options& options, detail::code_module& home) {
    static_cast<detail::counted_ptr<detail::history_state>&>(state_) =
        detail::counted_ptr<detail::history_state>::adopt(
            new detail::history_state{types, root, is_object, options});
    state_.pin(home);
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
    return state().run(true, [](detail::history_recorder& recorder) {
        return detail::undo_or_redo(recorder, true);
    });
}

result<void> history::redo() {
    return state().run(true, [](detail::history_recorder& recorder) {
        return detail::undo_or_redo(recorder, false);
    });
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
