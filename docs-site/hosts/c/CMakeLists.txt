cmake_minimum_required(VERSION 3.20)
project(host C)

add_subdirectory(luwu/capi)

add_executable(host first.c)
target_link_libraries(host PRIVATE Luwu::Luwu)
