#pragma once

#if defined(_WIN32)
#define GAME_EXPORT __declspec(dllexport)
#else
#define GAME_EXPORT [[gnu::visibility("default")]]
#endif
