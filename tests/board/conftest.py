"""Each test module here defines `booted_board`, one board that its tests share."""

import pytest


@pytest.fixture
def board(booted_board):
    yield booted_board
    booted_board.reset_state()
