"""Every phrase that the page shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Phrases:
    # The attract screen
    tagline: str = "Reach into the light."
    begin: str = "Raise a hand to begin"
    no_touch: str = "No need to touch"

    # Hints
    pinch_to_turn: str = "Pinch and move to turn"
    move_to_turn: str = "Move your hand to turn"
    pinch_to_pan: str = "Pinch and move to look around"
    move_to_pan: str = "Move your hand to look around"
    hold: str = "Hold still on a button to press it"
    swipe: str = "Swipe for more"
    zoom: str = "Pinch with both hands to zoom"
    move_left: str = "Move your hand left"
    move_right: str = "Move your hand right"
    move_up: str = "Move your hand up"
    move_down: str = "Move your hand down"

    # The race
    race: str = "Race"
    steer: str = "Move left and right to steer"
    rings: str = "Catch the rings"
    barriers: str = "Miss the barriers"
    score: str = "Score"
    paused: str = "Paused"
    go_on: str = "Raise a hand to go on"
    your_score: str = "Your score"
    new_best: str = "A new best"
    best: str = "Best so far"
    back: str = "Back"
    again: str = "Again"

    # The built-in shapes
    trefoil: str = "Trefoil"
    gyroscope: str = "Gyroscope"
    seashell: str = "Seashell"
    crystal: str = "Crystal"

    # Faults
    reconnecting: str = "Reconnecting"
    reconnecting_advice: str = "Back in a moment"
    no_camera: str = "Waiting for the camera"
    no_camera_advice: str = "Check that it is connected and switched on"
    webcam_refused: str = "Allow the camera for this page in the browser's site settings"
    webcam_missing: str = "Plug in a webcam"
    webcam_busy: str = "Close any other program that uses the webcam"
    no_session: str = "No such session"
    no_session_advice: str = "Check the name after --watch, and start its camera agent"
    no_display: str = "The display cannot be set up. The kiosk's log says why."
    no_exhibits: str = "No exhibit can be shown. The kiosk's log says why."
    no_webgl: str = "This page needs WebGL2. Turn it on in the browser."

    # Calibration
    calibration: str = "Calibration"
    circles: str = "The circles should look round"
    across: str = "Across"
    down: str = "Down"
    turn: str = "Turn"
    scale: str = "Scale"
    light: str = "Light"
    calibration_keys: str = "Shift: larger steps · Enter: save · Backspace: undo · Esc: close"
    unsaved: str = "Not saved yet. Closing undoes the changes."
    undone: str = "Back to what is saved"
    saved: str = "Saved to"

    # The camera view
    camera: str = "Camera"
    zone: str = "Zone"
    frame: str = "Frame"
    hands: str = "Hands"
    left_hand: str = "left"
    right_hand: str = "right"
    no_picture: str = "No picture yet"
    watched: str = "A watched session sends no picture"
