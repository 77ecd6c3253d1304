#pragma once

#include <keel/asset/runner.hpp>

#include <keel/asset/inputs.hpp>
#include <keel/asset/threads.hpp>
#include <keel/codec/address_map.hpp>
#include <keel/core/attempt.hpp>
#include <keel/core/exchange.hpp>
#include <keel/core/vector.hpp>

#include <cstddef>
#include <optional>
#include <thread>
#include <utility>

namespace keel::inline KEEL_ABI::detail {

/// Keeps entries alive while the mutex is released. It is made and destroyed with the mutex held.
class asset_runner::held_entries {
public:
    held_entries(asset_runner& store, guard& held) noexcept : store_(store), held_(held) {}
    held_entries(const held_entries&) = delete;
    held_entries& operator=(const held_entries&) = delete;

    ~held_entries() {
        if (!all_.empty()) {
            store_.clean_up(held_, [this](cleaner&) {
                for (asset_entry* const each : all_) {
                    store_.release_count(held_, each->outer);
                }
            });
        }
    }

    void add(asset_entry& entry) {
        all_.push_back(&entry);
        store_.hold(entry);
    }

    [[nodiscard]] const vector<asset_entry*>& all() const noexcept { return all_; }

private:
    asset_runner& store_;
    guard& held_;
    vector<asset_entry*> all_;
};

asset_handle asset_runner::get(std::string_view key, const asset_type& type) {
    const std::size_t hash = entry_table::hash_of(key);
    {
        // Most calls find the asset finished, and no loader or postponed load to attend to.
        const guard held = lock();
        if (asset_entry* const entry = find_entry(key, hash, type);
            entry != nullptr && readiness_of(*entry) == readiness::finished &&
            !threads_.is_running_here() && postponed_.front() == nullptr) {
            count_hit(*entry);
            return asset_handle{hold(*entry)};
        }
    }
    return with_entry(key, type, [this](guard& held, asset_entry& entry) {
        load_frame* const frame = threads_.innermost();
        if (frame != nullptr && frame->version != nullptr) {
            // A loader is asking, so this is one of its asset's dependencies.
            frame->got.push_back({entry.hash, asset_inputs::hash_of_file(entry.key)});
            advance(held, entry, true);
            return;
        }
        advance_or_postpone(held, entry);
        if (frame == nullptr && is_owner()) {
            complete_postponed(held);
        }
    });
}

void asset_runner::advance(guard& held, asset_entry& entry, bool may_publish) {
    if (readiness_of(entry) == readiness::finished) {
        return;
    }
    if (!threads_.is_running_here()) {
        complete(held, entry, may_publish);
        return;
    }
    // A loader or a finish step is asking, and the outermost `complete` will see to the rest.
    const at_scope_end tell_loader{[&] { note_dependency(entry); }};
    load(held, entry);
    if (may_publish && is_owner() && threads_.may_nest()) {
        finish_with_dependencies(held, entry);
    }
    publish_or_queue(held, entry, may_publish);
}

void asset_runner::finish_built(guard& held) {
    while (asset_entry* const entry = built_.front()) {
        held_entries kept{*this, held};
        kept.add(*entry);
        finish_with_dependencies(held, *entry);
        finish_one(held, *entry);
    }
    complete_postponed(held);
}

void asset_runner::note_dependency(const asset_entry& entry) const noexcept {
    if (asset_version* const version = threads_.loading_here()) {
        version->dependencies = lower_of(version->dependencies, readiness_of(entry));
    }
}

void asset_runner::cancel_pending(guard& held, cleaner& here) noexcept {
    entries_.for_each([&](asset_entry& entry) {
        if (entry.current_stage == stage::built && !entry.loader.get()->has_finish) {
            publish(entry);
        } else if (entry.current_stage == stage::built && entry.holders != 0) {
            discard(take_version(entry), here);
        }
        if (entry.current_stage == stage::idle) {
            fail(entry, cancelled(entry));
        }
    });
    while (asset_entry* const entry = built_.front()) {
        dequeue(held, *entry, entry->built_place);
    }
    while (asset_entry* const entry = postponed_.front()) {
        dequeue(held, *entry, entry->postponed_place);
    }
}

void asset_runner::load_again(guard& held, asset_entry& entry) noexcept {
    attempt([&] { advance_or_postpone(held, entry); });
}

void asset_runner::advance_or_postpone(guard& held, asset_entry& entry) {
    const at_scope_end postpone{[&] {
        if (threads_.is_running_here() && readiness_of(entry) != readiness::finished) {
            enqueue(postponed_, entry, entry.postponed_place);
        }
    }};
    advance(held, entry, true);
}

void asset_runner::complete_postponed(guard& held) {
    while (asset_entry* const entry = postponed_.front()) {
        held_entries kept{*this, held};
        kept.add(*entry);
        dequeue(held, *entry, entry->postponed_place);
        advance(held, *entry, true);
    }
}

void asset_runner::walk(asset_entry& top, held_entries& kept,
                        function_ref<bool(asset_entry&)> wants, entry_action enter,
                        entry_action after) {
    /// An entry on the stack. It stays there until its dependencies have been walked.
    struct step {
        asset_entry* entry;
        bool is_entered;
    };
    vector<step> stack;
    stack.push_back({&top, false});
    while (!stack.empty()) {
        asset_entry& entry = *stack.back().entry;
        if (detail::exchange(stack.back().is_entered, true)) {
            stack.pop_back();
            after(entry);
        } else if (!wants(entry)) {
            stack.pop_back();
        } else {
            enter(entry);
            for (list_hook* each = first_dependency(entry); each != nullptr;
                 each = each->next_hook()) {
                if (asset_entry& dependency = target_of(*each); wants(dependency)) {
                    kept.add(dependency);
                    stack.push_back({&dependency, false});
                }
            }
        }
    }
}

void asset_runner::complete(guard& held, asset_entry& top, bool may_publish) {
    const readiness goal = is_owner() ? readiness::finished : readiness::loaded;
    readiness least = readiness::finished; // the lowest among all the entries reached
    held_entries kept{*this, held};
    address_map visited;
    bool is_done = false;
    const at_scope_end after_exception{[&] {
        if (!is_done) {
            enqueue(postponed_, top, top.postponed_place);
        }
    }};
    const auto wants = [&](asset_entry& entry) {
        if (visited.find(&entry) != 0) {
            // If `top` is in a cycle, its dependencies cannot be ready unless it is too.
            may_publish = may_publish || &entry == &top;
            return false;
        }
        const readiness known = readiness_of(entry);
        least = known < goal ? least : lower_of(least, known);
        return known < goal;
    };
    const auto enter = [&](asset_entry& entry) {
        visited[&entry] = 1;
        load(held, entry);
        if (&entry != &top || may_publish) {
            begin_finishing(held, entry);
        }
    };
    const auto after = [&](asset_entry& entry) {
        const bool is_published = &entry != &top || may_publish;
        if (is_published && is_owner()) {
            finish_one(held, entry);
        }
        publish_or_queue(held, entry, is_published);
        if (is_published && entry.current_stage != stage::done) {
            const bool is_built = entry.current_stage == stage::built;
            least = lower_of(least, is_built ? readiness::loaded : readiness::unknown);
        }
    };
    walk(top, kept, wants, enter, after);
    const auto record_readiness = [&](const asset_entry& entry) {
        asset_version* const version = entry.current.get();
        if (version != nullptr && version->dependencies < least && visited.find(&entry) != 0) {
            version->dependencies = least;
        }
    };
    record_readiness(top);
    for (const asset_entry* const each : kept.all()) {
        record_readiness(*each);
    }
    is_done = true;
}

void asset_runner::finish_with_dependencies(guard& held, asset_entry& top) {
    held_entries kept{*this, held};
    const auto wants = [](const asset_entry& entry) {
        return entry.current.get() != nullptr && !entry.current.get()->is_finishing_dependencies &&
               entry.current_stage != stage::loading && readiness_of(entry) != readiness::finished;
    };
    walk(
        top, kept, wants, [&](asset_entry& entry) { begin_finishing(held, entry); },
        [&](asset_entry& entry) { finish_one(held, entry); });
}

void asset_runner::begin_finishing(guard& held, asset_entry& entry) noexcept {
    if (asset_version* const version = entry.current.get()) {
        version->is_finishing_dependencies = version->is_finishing_dependencies || is_owner();
        if (!entry.loader.get()->has_finish) {
            publish_or_queue(held, entry, true);
        }
    }
}

void asset_runner::load(guard& held, asset_entry& entry) {
    while (entry.current_stage == stage::loading && !threads_.would_deadlock(entry)) {
        threads_.begin_wait(entry);
        mutex_.wait();
        threads_.end_wait();
    }
    if (entry.current_stage != stage::idle || !threads_.may_nest()) {
        return;
    }
    entry.current_stage = stage::loading;
    entry.builder = std::this_thread::get_id();
    version_ptr made;
    if (std::optional<error> failure = build(held, entry, made)) {
        fail(entry, std::move(*failure));
        return;
    }
    environment.inputs.forget_before(*made.get());
    static_cast<void>(set_version(entry, std::move(made)));
    trim(held, budget_, search_effort::routine);
    entry.current_stage = stage::built;
    mutex_.notify_all();
}

void asset_runner::publish_or_queue(guard& held, asset_entry& entry, bool may_publish) noexcept {
    if (entry.current_stage == stage::built && may_publish && !entry.loader.get()->has_finish) {
        publish(entry);
        dequeue(held, entry, entry.built_place);
    } else if (entry.current_stage == stage::built) {
        enqueue(built_, entry, entry.built_place);
    }
}

void asset_runner::finish_one(guard& held, asset_entry& entry) noexcept {
    dequeue(held, entry, entry.built_place);
    if (entry.current_stage != stage::built) {
        return;
    }
    entry.current_stage = stage::loading;
    entry.builder = std::this_thread::get_id();
    if (std::optional<error> failure = finish(held, entry, *entry.current.get())) {
        clean_up(held, [&](cleaner& here) {
            discard(take_version(entry), here);
            fail(entry, std::move(*failure));
        });
    } else {
        publish(entry);
    }
}

} // namespace keel::inline KEEL_ABI::detail
