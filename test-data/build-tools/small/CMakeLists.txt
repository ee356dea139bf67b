cmake_minimum_required(VERSION 3.21)
project(program C)

add_library(series STATIC series.c)
add_executable(program main.c)
target_link_libraries(program series)
