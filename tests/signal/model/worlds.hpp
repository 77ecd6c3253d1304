#pragma once

#include <keel/object.hpp>
#include <keel/signal.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

// Two worlds of numbered signals, receivers and connections, with one interface. Whatever is
// destroyed has a new one put in its place.

namespace worlds {

inline constexpr std::size_t signal_count = 4;
inline constexpr std::size_t receiver_count = 4;
/// Stands for the receiver of a slot that has none.
inline constexpr std::size_t nobody = receiver_count;

using slot = std::function<void(int)>;

class real {
public:
    real() : signals_(signal_count) {
        for (std::size_t each = 0; each < receiver_count; ++each) {
            destroy_receiver(each);
        }
    }

    void connect(std::size_t from, std::size_t to, slot function) {
        keel::signal<int>& source = signals_[from];
        if (to == nobody) {
            links_.push_back(source.connect(std::move(function)));
        } else if (to % 2 == 0) {
            links_.push_back(source.connect(plain_[to / 2], std::move(function)));
        } else {
            links_.push_back(source.connect(objects_[to / 2], std::move(function)));
        }
    }

    void forward(std::size_t from, std::size_t to) {
        links_.push_back(signals_[from].connect(signals_[to]));
    }

    void fire(std::size_t signal, int argument) { signals_[signal](argument); }
    void disconnect(std::size_t link) { links_[link].disconnect(); }
    void block(std::size_t link, bool is_blocked) { links_[link].block(is_blocked); }
    void once(std::size_t link) { links_[link].once(); }
    void block_signal(std::size_t signal, bool is_blocked) { signals_[signal].block(is_blocked); }
    void disconnect_all(std::size_t signal) { signals_[signal].disconnect_all(); }
    void move(std::size_t from, std::size_t to) { signals_[to] = std::move(signals_[from]); }

    /// Moves the others to new memory too, so that ASan sees any later use of the old.
    void destroy_signal(std::size_t signal) {
        std::vector<keel::signal<int>> moved;
        moved.reserve(2 * signal_count);
        for (std::size_t each = 0; each < signal_count; ++each) {
            moved.push_back(each == signal ? keel::signal<int>{} : std::move(signals_[each]));
        }
        signals_.swap(moved);
    }

    void destroy_receiver(std::size_t target) {
        if (target % 2 == 0) {
            plain_[target / 2] = std::make_unique<keel::receiver>();
        } else {
            objects_[target / 2] = keel::make<listener>();
        }
    }

    [[nodiscard]] bool connected(std::size_t link) const { return links_[link].connected(); }
    [[nodiscard]] std::size_t size(std::size_t signal) const { return signals_[signal].size(); }

private:
    class listener : public keel::object<listener> {};

    std::array<std::unique_ptr<keel::receiver>, receiver_count / 2> plain_;
    std::vector<keel::signal<int>> signals_;
    std::array<keel::ref<listener>, receiver_count / 2> objects_;
    std::vector<keel::connection> links_;
};

/// One table of every connection ever made. A signal is a number that a move hands on.
class model {
public:
    model() {
        for (sender& each : senders_) {
            each = {++last_name_};
        }
    }

    void connect(std::size_t from, std::size_t to, slot function) {
        links_.push_back({senders_[from].name, to, 0, std::move(function)});
    }

    void forward(std::size_t from, std::size_t to) {
        const std::size_t next = senders_[to].name;
        links_.push_back({senders_[from].name, nobody, next,
                          [this, next](int argument) { fire_named(next, argument); }});
    }

    void fire(std::size_t signal, int argument) { fire_named(senders_[signal].name, argument); }
    void disconnect(std::size_t link) { links_[link].function = nullptr; }
    void block(std::size_t link, bool is_blocked) { links_[link].is_blocked = is_blocked; }
    void once(std::size_t link) { links_[link].is_once = true; }
    void block_signal(std::size_t signal, bool is_on) { senders_[signal].is_blocked = is_on; }
    void disconnect_all(std::size_t signal) { cut(&entry::from, senders_[signal].name); }
    void destroy_receiver(std::size_t target) { cut(&entry::receiver, target); }

    void move(std::size_t from, std::size_t to) {
        if (from != to) {
            destroy_signal(to);
            std::swap(senders_[from], senders_[to]);
        }
    }

    void destroy_signal(std::size_t signal) {
        disconnect_all(signal);
        cut(&entry::next, senders_[signal].name);
        senders_[signal] = {++last_name_};
    }

    [[nodiscard]] bool connected(std::size_t link) const {
        return links_[link].function != nullptr;
    }

    [[nodiscard]] std::size_t size(std::size_t signal) const {
        return static_cast<std::size_t>(std::ranges::count_if(links_, [&](const entry& link) {
            return link.function && link.from == senders_[signal].name;
        }));
    }

private:
    struct sender {
        std::size_t name = 0;
        bool is_blocked = false;
    };

    struct entry {
        std::size_t from;
        std::size_t receiver;
        std::size_t next;
        slot function;
        bool is_blocked = false;
        bool is_once = false;
    };

    void fire_named(std::size_t name, int argument) {
        if (std::ranges::find(senders_, name, &sender::name)->is_blocked) {
            return;
        }
        for (std::size_t link = 0, end = links_.size(); link < end; ++link) {
            if (connected(link) && links_[link].from == name && !links_[link].is_blocked) {
                const slot function = links_[link].function;
                if (links_[link].is_once) {
                    disconnect(link);
                }
                function(argument);
            }
        }
    }

    void cut(std::size_t entry::* end, std::size_t name) {
        for (entry& link : links_) {
            if (link.*end == name) {
                link.function = nullptr;
            }
        }
    }

    std::array<sender, signal_count> senders_;
    std::size_t last_name_ = 0;
    std::vector<entry> links_;
};

} // namespace worlds
