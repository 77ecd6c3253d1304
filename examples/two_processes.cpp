// Two processes stay in step over a pipe. The parent runs a small arena, and sends one message for
// each tick. The child has a copy of the arena, and hears of each field that changes.

#include <keel/keel.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace {

class Fighter;

struct FighterData {
    std::string name;
    float place = 0;
    int health = 30;
    keel::weak<Fighter> enemy;
};

class Fighter : public keel::object<Fighter, FighterData> {
public:
    void on_loaded() override { std::printf("  %s enters\n", name.c_str()); }

    void on_changed(std::string_view field) override {
        if (field == "health") {
            std::printf("  %s has %d health\n", name.c_str(), health);
        }
    }
};

struct ArenaData {
    std::vector<keel::ref<Fighter>> fighters;
};
class Arena : public keel::object<Arena, ArenaData> {};

/// The message of one tick. The arena itself travels only with the first.
struct Tick {
    int number;
    keel::ref<Arena> arena;
    /// Lets the child check its copy.
    std::string summary;
};

constexpr int tick_count = 8;

std::string summary_of(const Arena& arena) {
    std::string text;
    for (const keel::ref<Fighter>& each : arena.fighters) {
        const keel::ref<Fighter> enemy = each->enemy.lock();
        text += each->name + " at " + std::to_string(each->place) + " with " +
                std::to_string(each->health) + " against " + (enemy ? enemy->name : "nobody") +
                ". ";
    }
    return text;
}

/// The writing end of a pipe.
class pipe_sink : public keel::byte_sink {
public:
    explicit pipe_sink(int descriptor) : descriptor_(descriptor) {}

    keel::result<void> write(std::span<const std::byte> bytes) override {
        while (!bytes.empty()) {
            const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
            if (count < 0 && errno != EINTR) {
                return keel::error{keel::errc::io_failed, "the pipe cannot be written"};
            }
            bytes = bytes.subspan(count < 0 ? 0 : static_cast<std::size_t>(count));
        }
        return {};
    }

private:
    int descriptor_;
};

/// The reading end. It waits for bytes, and gives none once the other end has been closed.
class pipe_source : public keel::byte_source {
public:
    explicit pipe_source(int descriptor) : descriptor_(descriptor) {}

    keel::result<std::size_t> read(std::span<std::byte> room) override {
        for (;;) {
            if (const ssize_t count = ::read(descriptor_, room.data(), room.size()); count >= 0) {
                return static_cast<std::size_t>(count);
            }
            if (errno != EINTR) {
                return keel::error{keel::errc::io_failed, "the pipe cannot be read"};
            }
        }
    }

private:
    int descriptor_;
};

/// One tick of the game. It is ordinary C++, and knows nothing of the stream.
void play(Arena& arena, int tick) {
    if (tick % 3 == 0) {
        const keel::ref<Fighter> newcomer = keel::make<Fighter>();
        newcomer->name = "fighter " + std::to_string(1 + (tick / 3));
        newcomer->enemy = arena.fighters.empty() ? nullptr : arena.fighters.back();
        arena.fighters.push_back(newcomer);
    }
    for (const keel::ref<Fighter>& each : arena.fighters) {
        each->place += 0.5F;
        if (const keel::ref<Fighter> enemy = each->enemy.lock()) {
            enemy->health -= 10;
        }
    }
    std::erase_if(arena.fighters, [](const keel::ref<Fighter>& each) { return each->health <= 0; });
}

bool serve(const keel::catalog& types, int descriptor) {
    keel::writer out{types, pipe_sink{descriptor}, {.track_changes = true}};
    const keel::ref<Arena> arena = keel::make<Arena>();
    for (int tick = 0; tick < tick_count; ++tick) {
        play(*arena, tick);
        out.resend_changes();
        if (const keel::result<void> sent = out.write(Tick{tick, arena, summary_of(*arena)});
            !sent) {
            std::printf("server: %s\n", sent.error().message().c_str());
            return false;
        }
    }
    return true;
}

bool follow(const keel::catalog& types, int descriptor) {
    keel::reader in{types, pipe_source{descriptor}};
    for (int count = 0;; ++count) {
        const keel::result<Tick> tick = in.read<Tick>();
        if (!tick) {
            std::printf("client: %s\n", tick.error().message().c_str());
            return tick.error().code() == keel::errc::no_message && count == tick_count;
        }
        if (summary_of(*tick->arena) != tick->summary) {
            std::printf("client: out of step at tick %d\n", tick->number);
            return false;
        }
        std::printf("tick %d is in step\n", tick->number);
    }
}

} // namespace

int main() {
    const keel::catalog types{keel::registry<Arena, Fighter>{}};
    int ends[2]{};
    const pid_t child = ::pipe(ends) == 0 ? ::fork() : -1;
    if (child < 0) {
        std::perror("the client cannot be started");
        return 1;
    }
    if (child == 0) {
        ::close(ends[1]);
        return follow(types, ends[0]) ? 0 : 1;
    }
    ::close(ends[0]);
    const bool is_served = serve(types, ends[1]);
    ::close(ends[1]);
    int status = 0;
    return ::waitpid(child, &status, 0) == child && status == 0 && is_served ? 0 : 1;
}
