from keras_textdet.cli import main

main()
