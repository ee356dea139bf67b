cmake_minimum_required(VERSION 3.21)
project(p C)
add_executable(app main.c)
